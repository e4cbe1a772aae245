package wherefore.storage;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.util.SerializableConfiguration;

/**
 * A write. Each task fills a piece in the draft's folder, and the driver joins the pieces in order. The client moves the
 * whole to the target. A task on a machine that does not share that folder fails, and loses no rows in silence.
 */
record Draft(Request request) implements Write, BatchWrite {
  /** A way of storing rows. */
  interface Format {
    Piece start(OutputStream out) throws IOException;

    /** Writes the whole file, given its pieces. */
    void join(List<Place> pieces, OutputStream out) throws IOException;
  }

  /** Takes rows. To close it is to close its stream. */
  interface Piece extends java.io.Closeable {
    void write(InternalRow row) throws IOException;
  }

  private static Format format(Request request, Configuration settings) {
    return request.format.equals("parquet") ? new ParquetFormat(request, settings) : new TextFormat(request);
  }

  private static RuntimeException failure(IOException e) {
    return new Fault("unwritten", Disk.reason(e)).forSpark();
  }

  @Override
  public BatchWrite toBatch() {
    return this;
  }

  @Override
  public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return new Writers(request, new SerializableConfiguration(Place.settings()));
  }

  @Override
  public void commit(WriterCommitMessage[] messages) {
    Configuration settings = Place.settings();
    try {
      Place whole = Place.of(request.draft, settings);
      List<Place> pieces = new ArrayList<>();
      for (int partition = 0; partition < messages.length; partition++) {
        Place piece = whole.parent().child(Integer.toString(partition));
        if (piece.size() > 0) {
          pieces.add(piece);
        }
      }
      try (OutputStream out = new BufferedOutputStream(whole.create(), 1 << 16)) {
        format(request, settings).join(pieces, out);
      }
      whole.flush();
      whole.takePermissions(Place.of(request.target, settings));
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public void abort(WriterCommitMessage[] messages) {
    try {
      Place.of(request.draft, Place.settings()).parent().removeAll();
    } catch (IOException e) {
      // The client tries too, unless it has gone.
    }
  }

  private record Writers(Request request, SerializableConfiguration settings) implements DataWriterFactory {
    @Override
    public DataWriter<InternalRow> createWriter(int partition, long attempt) {
      return new DataWriter<>() {
        private Piece piece;

        private Place named(String suffix) throws IOException {
          return Place.of(request.draft, settings.value()).parent().child(partition + suffix);
        }

        @Override
        public void write(InternalRow row) {
          try {
            if (piece == null) {
              piece = format(request, settings.value()).start(new BufferedOutputStream(named("-" + attempt).create(), 1 << 16));
            }
            piece.write(row);
          } catch (IOException e) {
            throw failure(e);
          }
        }

        /** Names the piece by its partition, and sends no message, since the driver would not find the class of one. */
        @Override
        public WriterCommitMessage commit() {
          try {
            if (piece == null) {
              named("-" + attempt).create().close();
            }
            close();
            named("-" + attempt).moveTo(named(""));
            return null;
          } catch (IOException e) {
            throw failure(e);
          }
        }

        @Override
        public void abort() {}

        @Override
        public void close() {
          try (Piece open = piece) {
            piece = null;
          } catch (IOException e) {
            throw failure(e);
          }
        }
      };
    }
  }
}
