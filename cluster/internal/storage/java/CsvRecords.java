package wherefore.storage;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The rows of a CSV table, each checked for its width whichever columns are wanted. */
final class CsvRecords implements Rows.Records {
  private final Rows rows;
  private final Request request;
  private final Text text;
  private final CsvRow row;
  private final Shape[] wanted;
  private final Object[] blank; // null in a probe's pass
  private boolean first;

  CsvRecords(Rows rows, Text text) throws IOException {
    this.rows = rows;
    this.text = text;
    request = rows.request;
    row = new CsvRow(request, text);
    first = text.startsFile();
    if (request.task.equals("rows")) {
      var byName = request.columns.stream().collect(Collectors.toMap(column -> column.name, column -> column));
      wanted = Arrays.stream(rows.schema.fieldNames()).map(byName::get).toArray(Shape[]::new);
      blank = rows.blankRow();
    } else {
      wanted = request.columns.toArray(Shape[]::new);
      blank = null;
    }
    for (int i = 0; first && i < request.skip && text.peek(0) >= 0; i++) {
      row.read(true);
    }
  }

  @Override
  public long start() {
    return row.start;
  }

  @Override
  public boolean advance() throws IOException {
    if (!text.hasMore()) {
      return false;
    }
    row.read(false);
    if (row.cells == 0 && request.width > 1) {
      return true;
    }
    boolean firstRow = first;
    first = false;
    for (Request.LeftOut rule : request.leftOut) {
      if (leftOut(rule)) {
        for (int i = 0; rule.index != null && i < wanted.length; i++) {
          rows.survey(rule.index, "x");
        }
        return true;
      }
    }
    if (row.cells != request.width && !row.blank()) {
      String cells = IntStream.range(0, row.cells).mapToObj(i -> Shape.trimmed(row.string(i))).collect(Collectors.joining(request.separator));
      throw new Fault("width", cells).with("Cells", row.cells).with("Width", request.width).with("FirstRow", firstRow);
    }
    if (blank == null) {
      survey();
    } else {
      convert();
    }
    return true;
  }

  private boolean leftOut(Request.LeftOut rule) {
    for (List<String> cells : rule.rows) {
      int same = 0;
      while (same < cells.size() && Shape.trimmed(row.string(same)).equals(cells.get(same))) {
        same++;
      }
      if (same == cells.size()) {
        return true;
      }
    }
    return rule.blank && row.blank() && !row.ofNulls();
  }

  private void survey() throws IOException {
    for (Shape column : wanted) {
      if (!row.isNull(column.cell) && !(request.bare && row.quoted[column.cell])) {
        rows.survey(column.place, row.string(column.cell));
      }
    }
  }

  private void convert() {
    Object[] values = blank.clone();
    for (int i = 0; i < wanted.length; i++) {
      Shape column = wanted[i];
      if (column.cell != null && !row.isNull(column.cell) && !row.ofNulls()) {
        values[i] = column.kind == Shape.Kind.TEXT && column.plain() ? row.utf8(column.cell) : column.parse(row.string(column.cell));
      }
    }
    rows.add(values);
  }
}
