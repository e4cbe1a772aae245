package wherefore.storage;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.apache.hadoop.fs.FSDataInputStream;

/** A piece of a file as UTF-8, from the start of its first line and without a byte order mark. */
final class Text extends InputStream {
  /** Stands in CSV for bytes that cannot be decoded, so that their row can be named. It is no character. */
  static final String UNDECODED = "\uFFFF";

  private final Place place;
  private final Request request;
  private final Pieces.Piece piece;
  private final InputStream in;
  private final byte[] buffer = new byte[1 << 16];
  private int at, filled;
  private long before; // the offset of the buffer

  Text(Place place, Request request, Pieces.Piece piece) throws IOException {
    this.place = place;
    this.request = request;
    this.piece = piece;
    FSDataInputStream raw = place.open();
    before = Math.max(0, piece.start() - 1);
    raw.seek(before);
    in = piece.start() > 0 ? raw : decoded(unzipped(raw, request.compression));
    if (piece.start() > 0) {
      boolean returns = request.format.equals("csv");
      for (int c = read(); c >= 0 && c != '\n' && !(returns && c == '\r' && peek(0) != '\n'); ) {
        c = read();
      }
    }
  }

  /** Goes on through all the members of a gzip file. Java's own reader may stop in silence after one. */
  static InputStream unzipped(InputStream in, String compression) throws IOException {
    return switch (compression) {
      case "gzip" -> new GzipCompressorInputStream(new BufferedInputStream(in, 1 << 16), true);
      case "zstd" -> new ZstdInputStreamNoFinalizer(lastByteAlone(in));
      default -> in;
    };
  }

  /** Zstd's reader misses that the last frame is cut short if an earlier one ends within its last read. */
  private static InputStream lastByteAlone(InputStream raw) {
    return new PushbackInputStream(raw) {
      @Override
      public int read(byte[] to, int offset, int length) throws IOException {
        int n = super.read(to, offset, length);
        if (n > 1) {
          unread(to[offset + --n]);
        }
        return n;
      }
    };
  }

  /** A byte order mark is dropped, and overrules the encoding. */
  private InputStream decoded(InputStream raw) throws IOException {
    BOMInputStream in = BOMInputStream.builder().setInputStream(raw)
        .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE).get();
    String named = request.encoding.equals("utf-16") ? "utf-16le" : request.encoding;
    CharsetDecoder decoder = Charset.forName(in.hasBOM() ? in.getBOMCharsetName() : named).newDecoder();
    if (decoder.charset().equals(StandardCharsets.UTF_8)) {
      before = in.hasBOM() ? in.getBOM().length() : 0;
      return in;
    }
    if (request.format.equals("csv")) {
      decoder.onMalformedInput(CodingErrorAction.REPLACE).onUnmappableCharacter(CodingErrorAction.REPLACE).replaceWith(UNDECODED);
    }
    return ReaderInputStream.builder().setReader(new InputStreamReader(in, decoder)).setCharset(StandardCharsets.UTF_8).get();
  }

  long offset() {
    return before + at;
  }

  boolean startsFile() {
    return piece.start() == 0;
  }

  /** Reports whether a record that starts here belongs to the piece. */
  boolean hasMore() throws IOException {
    return offset() < piece.end() && peek(0) >= 0;
  }

  /** Returns a byte a few places ahead, or -1 beyond the end. */
  int peek(int ahead) throws IOException {
    return at + ahead < filled || fill(ahead) ? buffer[at + ahead] & 0xFF : -1;
  }

  @Override
  public int read() throws IOException {
    return at < filled || fill(0) ? buffer[at++] & 0xFF : -1;
  }

  @Override
  public int read(byte[] to, int offset, int length) throws IOException {
    if (peek(0) < 0) {
      return -1;
    }
    int n = Math.min(length, filled - at);
    System.arraycopy(buffer, at, to, offset, n);
    at += n;
    return n;
  }

  private boolean fill(int ahead) throws IOException {
    Disk.checkInterrupt();
    System.arraycopy(buffer, at, buffer, 0, filled - at);
    before += at;
    filled -= at;
    at = 0;
    for (int n; filled <= ahead && (n = in.read(buffer, filled, buffer.length - filled)) >= 0; ) {
      filled += n;
    }
    return filled > ahead;
  }

  /** Opens the whole file again. Only a message needs what comes before a piece. */
  Text fromTheStart() throws IOException {
    return new Text(place, request, new Pieces.Piece(piece.file(), 0, Long.MAX_VALUE));
  }

  long lineAt(long offset) throws IOException {
    long line = 1;
    try (Text all = fromTheStart()) {
      for (int c; all.offset() < offset && (c = all.read()) >= 0; ) {
        line += c == '\n' || c == '\r' && all.peek(0) != '\n' ? 1 : 0;
      }
    }
    return line;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
