package wherefore.storage;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** The rows of one partition. Its records put them here, and any fault gets its file and line here. */
final class Rows implements PartitionReader<InternalRow> {
  /** Reads one piece. */
  interface Records {
    /** Passes on the rows of one more record, which may be none, or returns false at the end. */
    boolean advance() throws IOException;

    /** Returns the offset in the text at which the latest record starts. */
    long start();
  }

  final Request request;
  final StructType schema;
  private final Configuration settings;
  private final Iterator<Pieces.Piece> pieces;
  private final ArrayDeque<InternalRow> ready = new ArrayDeque<>();
  private final Skeletons skeletons = new Skeletons(this);
  private Request.File file;
  private Text text;
  private Records records;
  private InternalRow current;
  private boolean found;

  Rows(Request request, StructType schema, Configuration settings, List<Pieces.Piece> pieces) {
    this.request = request;
    this.schema = schema;
    this.settings = settings;
    this.pieces = pieces.iterator();
  }

  void add(Object... values) {
    ready.add(new GenericInternalRow(values));
  }

  /** Takes a value at a place that a probe looks at. */
  void survey(int place, String value) throws IOException {
    String trimmed = Shape.trimmed(value);
    if (request.task.equals("values")) {
      UTF8String whole = UTF8String.fromString(value);
      add((long) place, whole, trimmed.length() == value.length() ? whole : UTF8String.fromString(trimmed));
    } else if (!found && trimmed.equals(request.find)) {
      found = true;
      add(UTF8String.fromString(file.path), text.lineAt(records.start()));
    }
  }

  /** Returns a row that has only the columns that the file's folders give. */
  Object[] blankRow() {
    Object[] row = new Object[schema.length()];
    for (Shape column : request.columns) {
      if (column.folder != null && schema.getFieldIndex(column.name).isDefined()) {
        row[schema.fieldIndex(column.name)] = column.parse(file.folders.get(column.folder));
      }
    }
    return row;
  }

  @Override
  public boolean next() throws IOException {
    try {
      while (ready.isEmpty() && !found && (records != null || pieces.hasNext())) {
        if (records == null) {
          open(pieces.next());
        } else if (!records.advance()) {
          close();
        }
      }
    } catch (Fault fault) {
      long offset = fault.offset < 0 && records != null ? records.start() : fault.offset;
      if (offset >= 0) {
        fault.with("Line", text.lineAt(offset));
      }
      throw fault.with("Path", file.path).forSpark();
    } catch (IOException e) {
      Disk.checkInterrupt();
      throw new Fault(Disk.reason(e).equals("missing") ? "missing" : "unreadable", e.getMessage()).with("Path", file.path).forSpark();
    }
    current = ready.poll();
    return current != null;
  }

  private void open(Pieces.Piece piece) throws IOException {
    file = request.files.get(piece.file());
    Place place = Place.of(file.path, settings);
    if (request.task.equals("ends")) {
      Ends.read(this, place, file);
      return;
    }
    text = new Text(place, request, piece);
    if (request.format.equals("csv")) {
      records = new CsvRecords(this, text);
    } else {
      records = new JsonRecords(request, text, request.task.equals("skeletons") ? skeletons : new JsonValues(this));
    }
  }

  @Override
  public InternalRow get() {
    return current;
  }

  @Override
  public void close() throws IOException {
    records = null;
    if (text != null) {
      text.close();
      text = null;
    }
  }
}
