package wherefore.storage;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.spark.unsafe.types.UTF8String;

/** The first and the last bytes of a file, as one row. A compressed file is read through, which shows that it is whole. */
final class Ends {
  private Ends() {}

  static void read(Rows rows, Place place, Request.File file) throws IOException {
    int headBytes = rows.request.headBytes, tailBytes = rows.request.tailBytes;
    UTF8String path = UTF8String.fromString(file.path);
    String compression;
    try (FSDataInputStream in = place.open()) {
      byte[] head = in.readNBytes(headBytes);
      compression = compressionOf(head);
      if (compression.isEmpty()) {
        in.seek(Math.max(0, file.size - tailBytes));
        rows.add(path, UTF8String.EMPTY_UTF8, head, in.readNBytes(tailBytes));
        return;
      }
    }
    long line = 1;
    byte[] head = new byte[0], tail = head, chunk = new byte[tailBytes];
    try (InputStream raw = place.open(); InputStream in = Text.unzipped(raw, compression)) {
      for (int n; (n = in.read(chunk)) >= 0; Arrays.fill(chunk, 0, n, (byte) 0)) {
        Disk.checkInterrupt();
        line += lineFeeds(chunk, n);
        if (head.length < headBytes) {
          head = joined(head, 0, chunk, Math.min(n, headBytes - head.length));
        }
        tail = joined(tail, Math.max(0, tail.length + n - tailBytes), chunk, n);
      }
    } catch (IOException e) {
      // The read that failed has left what it could in the cleared chunk.
      throw new Fault("compression", Disk.reason(e)).with("Line", line + lineFeeds(chunk, chunk.length));
    }
    rows.add(path, UTF8String.fromString(compression), head, tail);
  }

  /** Follows compressionOf, in Go. */
  private static String compressionOf(byte[] head) {
    String start = HexFormat.of().formatHex(head, 0, Math.min(4, head.length));
    return start.startsWith("1f8b") ? "gzip" : start.equals("28b52ffd") || start.equals("502a4d18") ? "zstd" : "";
  }

  private static int lineFeeds(byte[] bytes, int length) {
    int n = 0;
    for (int i = 0; i < length; i++) {
      n += bytes[i] == '\n' ? 1 : 0;
    }
    return n;
  }

  private static byte[] joined(byte[] earlier, int from, byte[] later, int length) {
    byte[] both = Arrays.copyOfRange(earlier, from, earlier.length + length);
    System.arraycopy(later, 0, both, earlier.length - from, length);
    return both;
  }
}
