package wherefore.storage;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;

/** A scan, cut into pieces by Spark's rule for their size. Unlike Spark's own, the partitions keep the files' order. */
record Pieces(Request request, StructType readSchema, double share) implements SupportsReportStatistics, Batch {
  /** The records of a file that start in a range of its bytes. */
  record Piece(int file, long start, long end) implements java.io.Serializable {}

  record Run(List<Piece> pieces) implements InputPartition {}

  @Override
  public String description() {
    return request.files.get(0).path;
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  private long bytes() {
    return request.files.stream().mapToLong(file -> file.size).sum();
  }

  @Override
  public Statistics estimateStatistics() {
    record Size(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}
    final int usualCompression = 5;
    return new Size(OptionalLong.of(1 + (long) (share * bytes() * (request.compression.isEmpty() ? 1 : usualCompression))), OptionalLong.empty());
  }

  @Override
  public InputPartition[] planInputPartitions() {
    SQLConf conf = SQLConf.get();
    long opening = conf.filesOpenCostInBytes();
    long perCore = (bytes() + opening * request.files.size()) / SparkSession.active().sparkContext().defaultParallelism();
    long most = request.pieceBytes > 0 ? request.pieceBytes : Math.min(conf.filesMaxPartitionBytes(), Math.max(opening, perCore));

    List<Run> runs = new ArrayList<>();
    long load = most;
    for (int i = 0; i < request.files.size(); i++) {
      long size = request.files.get(i).size;
      for (long start = 0, end = 0; end < Long.MAX_VALUE; start = end) {
        end = Math.max(start + most, request.headBytes); // the rows above the table are all in the head
        if (end >= size || !request.splittable()) {
          end = Long.MAX_VALUE;
        }
        long length = Math.min(end, size) - start;
        if (load + length > most || runs.isEmpty()) {
          runs.add(new Run(new ArrayList<>()));
          load = 0;
        }
        runs.get(runs.size() - 1).pieces.add(new Piece(i, start, end));
        load += length + opening;
      }
    }
    return runs.toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new Readers(request, readSchema, new SerializableConfiguration(Place.settings()));
  }

  private record Readers(Request request, StructType schema, SerializableConfiguration settings) implements PartitionReaderFactory {
    @Override
    public PartitionReader<InternalRow> createReader(InputPartition run) {
      return new Rows(request, schema, settings.value(), ((Run) run).pieces);
    }
  }
}
