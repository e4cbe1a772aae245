package wherefore.storage;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;

/** The schemas of Parquet files, each as a file with no rows. */
final class Footers {
  private static final byte[] MAGIC = "PAR1".getBytes(StandardCharsets.US_ASCII);
  private static final List<String> KEPT = List.of("geo", "ARROW:schema", "pandas");

  public final List<byte[]> distinct = new ArrayList<>();
  /** For each file, an index into those, or why it has no schema. */
  public final List<Object> files = new ArrayList<>();

  static Footers of(List<String> paths, Configuration settings) {
    Footers footers = new Footers();
    Map<ByteBuffer, Integer> seen = new HashMap<>();
    for (Object outcome : paths.parallelStream().map(path -> attempt(path, settings)).toList()) {
      footers.files.add(outcome instanceof byte[] schema ? seen.computeIfAbsent(ByteBuffer.wrap(schema), key -> {
        footers.distinct.add(schema);
        return footers.distinct.size() - 1;
      }) : outcome);
    }
    return footers;
  }

  private static Object attempt(String path, Configuration settings) {
    try {
      return withoutRows(read(Place.of(path, settings)));
    } catch (IOException | RuntimeException e) {
      return Disk.reason(e);
    }
  }

  private static FileMetaData read(Place place) throws IOException {
    long size = place.size();
    try (FSDataInputStream in = place.open()) {
      ByteBuffer end = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN);
      if (size > 12) {
        in.readFully(size - 8, end.array());
      }
      int length = end.getInt();
      if (!end.equals(ByteBuffer.wrap(MAGIC)) || length <= 0 || length > size - 12) {
        throw new IOException("it does not end in a footer");
      }
      byte[] footer = new byte[length];
      in.readFully(size - 8 - length, footer);
      return Util.readFileMetaData(new ByteArrayInputStream(footer), true);
    }
  }

  private static byte[] withoutRows(FileMetaData all) throws IOException {
    FileMetaData bare = new FileMetaData(all.version, all.schema, 0, List.of());
    if (all.key_value_metadata != null) {
      bare.setKey_value_metadata(all.key_value_metadata.stream().filter(pair -> KEPT.contains(pair.key)).toList());
      bare.num_rows = bare.key_value_metadata.stream().anyMatch(pair -> pair.key.equals("pandas")) ? all.num_rows : 0; // to check its index by
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(MAGIC);
    Util.writeFileMetaData(bare, out);
    out.write(ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(out.size() - MAGIC.length).array());
    out.write(MAGIC);
    return out.toByteArray();
  }
}
