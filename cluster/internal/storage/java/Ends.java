package wherefore.storage;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.spark.unsafe.types.UTF8String;

/** The first and the last bytes of a file, as one row. A gzipped file is read through, which shows that it is whole. */
final class Ends {
  private Ends() {}

  static void read(Rows rows, Place place, Request.File file) throws IOException {
    int headBytes = rows.request.headBytes, tailBytes = rows.request.tailBytes;
    UTF8String path = UTF8String.fromString(file.path);
    try (FSDataInputStream in = place.open()) {
      byte[] head = in.readNBytes(headBytes);
      if (head.length < 2 || head[0] != 0x1f || head[1] != (byte) 0x8b) {
        in.seek(Math.max(0, file.size - tailBytes));
        rows.add(path, false, head, in.readNBytes(tailBytes));
        return;
      }
    }
    long line = 1;
    byte[] head = new byte[0], tail = head, chunk = new byte[tailBytes];
    try (InputStream raw = place.open(); InputStream in = Text.unzipped(raw)) {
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
      throw new Fault("gzip", Disk.reason(e)).with("Line", line + lineFeeds(chunk, chunk.length));
    }
    rows.add(path, true, head, tail);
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
