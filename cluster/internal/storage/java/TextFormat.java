package wherefore.storage;

import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** CSV and JSON, byte for byte as DuckDB writes them. Each piece is compressed by itself, so pieces join as they are. */
final class TextFormat implements Draft.Format {
  /** DuckDB writes a decimal with no more digits than this through a float. */
  private static final int FLOAT_DIGITS = 15;

  private final Request request;
  private final boolean csv;
  private final Pattern mistakable, guardable, signedNumber;

  TextFormat(Request request) {
    this.request = request;
    csv = request.format.equals("csv");
    mistakable = Pattern.compile(request.mistakable);
    guardable = request.guardable == null ? null : Pattern.compile(request.guardable);
    signedNumber = request.guardable == null ? null : Pattern.compile(request.signedNumber);
  }

  private OutputStream zipped(OutputStream out) throws IOException {
    return switch (request.compression) {
      case "gzip" -> new GZIPOutputStream(out, 1 << 16);
      case "zstd" -> new ZstdOutputStreamNoFinalizer(out).setChecksum(true);
      default -> out;
    };
  }

  @Override
  public Draft.Piece start(OutputStream file) throws IOException {
    OutputStream out = zipped(file);
    return new Draft.Piece() {
      private final StringBuilder line = new StringBuilder();
      private String before = request.array ? "\t" : "";

      @Override
      public void write(InternalRow row) throws IOException {
        line.setLength(0);
        if (csv) {
          cells(row, line);
        } else {
          object(request.columns, row, line.append(before));
        }
        before = request.array ? ",\n\t" : "";
        out.write(line.append(request.array ? "" : "\n").toString().getBytes(StandardCharsets.UTF_8));
      }

      @Override
      public void close() throws IOException {
        out.close();
      }
    };
  }

  @Override
  public void join(List<Place> pieces, OutputStream out) throws IOException {
    if (csv) {
      insert(request.columns.stream().map(column -> column.name).collect(Collectors.joining(request.separator, "", "\n")), out);
    } else if (request.array || pieces.isEmpty()) {
      insert(!request.array ? "" : pieces.isEmpty() ? "[\n\t" : "[\n", out);
    }
    for (int i = 0; i < pieces.size(); i++) {
      if (request.array && i > 0) {
        insert(",\n", out);
      }
      Disk.copy(pieces.get(i), out);
    }
    if (request.array) {
      insert("\n]\n", out);
    }
  }

  private void insert(String text, OutputStream file) throws IOException {
    try (OutputStream out = zipped(CloseShieldOutputStream.wrap(file))) {
      out.write(text.getBytes(StandardCharsets.UTF_8));
    }
  }

  /** Follows csvSelect, in Go. */
  private void cells(InternalRow row, StringBuilder out) {
    String[] cells = new String[request.columns.size()];
    boolean blank = true, nulls = true;
    for (int i = 0; i < cells.length; i++) {
      Shape column = request.columns.get(i);
      if (!row.isNullAt(i)) {
        cells[i] = column.members.isEmpty() ? text(column, row, i) : json(column, row, i, new StringBuilder()).toString();
        blank = blank && CsvRow.blank(cells[i]);
        nulls = false;
      }
    }
    out.append(nulls ? "\"\"" : "");
    for (int i = 0; i < cells.length; i++) {
      out.append(i == 0 ? "" : request.separator).append(cells[i] == null ? "" : switch (request.columns.get(i).kind) {
        case TEXT, BYTES, LIST, MAP, STRUCT -> cell(cells[i], blank);
        default -> cells[i];
      });
    }
  }

  private String cell(String text, boolean blankRow) {
    boolean guard = guardable != null && (blankRow || guardable.matcher(text).lookingAt() && !signedNumber.matcher(text).matches());
    boolean bare = !guard && !text.isEmpty() && !mistakable.matcher(text).lookingAt();
    for (int i = 0; bare && i < text.length(); i++) {
      bare = request.quotedFor.indexOf(text.charAt(i)) < 0;
    }
    return bare ? text : (guard ? "\"'" : "\"") + text.replace("\"", "\"\"") + '"';
  }

  private static String text(Shape shape, SpecializedGetters from, int i) {
    return switch (shape.kind) {
      case BOOLEAN -> Boolean.toString(from.getBoolean(i));
      case INTEGER -> Long.toString(from.getLong(i));
      case FLOAT -> Spelling.inCsv(from.getDouble(i));
      case DECIMAL -> decimal(shape, from, i);
      case BYTES -> Base64.getEncoder().encodeToString(from.getBinary(i));
      case DATE -> Spelling.date(from.getInt(i));
      case TIMESTAMP -> Spelling.timestamp(from.getLong(i));
      default -> from.getUTF8String(i).toString();
    };
  }

  private static String decimal(Shape shape, SpecializedGetters from, int i) {
    String text = from.getDecimal(i, shape.precision, shape.scale).toJavaBigDecimal().setScale(shape.scale).toPlainString();
    return shape.precision == shape.scale ? text.replace("0.", ".") : text;
  }

  private static StringBuilder json(Shape shape, SpecializedGetters from, int i, StringBuilder out) {
    if (from.isNullAt(i)) {
      return out.append("null");
    }
    return switch (shape.kind) {
      case BOOLEAN, INTEGER -> out.append(text(shape, from, i));
      case FLOAT -> out.append(Spelling.inJson(from.getDouble(i)));
      case DECIMAL -> {
        BigDecimal exact = from.getDecimal(i, shape.precision, shape.scale).toJavaBigDecimal().setScale(shape.scale);
        yield out.append(shape.precision > FLOAT_DIGITS ? exact.toPlainString() : Spelling.inJson(exact.doubleValue()));
      }
      case STRUCT -> object(shape.members, from.getStruct(i, shape.members.size()), out);
      case LIST, MAP -> collection(shape, from.getArray(i), out);
      default -> Spelling.quote(text(shape, from, i), out);
    };
  }

  private static StringBuilder object(List<Shape> fields, InternalRow row, StringBuilder out) {
    out.append('{');
    for (int i = 0; i < fields.size(); i++) {
      json(fields.get(i), row, i, Spelling.quote(fields.get(i).name, out.append(i == 0 ? "" : ",")).append(':'));
    }
    return out.append('}');
  }

  private static StringBuilder collection(Shape shape, ArrayData members, StringBuilder out) {
    boolean list = shape.kind == Shape.Kind.LIST;
    out.append(list ? '[' : '{');
    for (int i = 0; i < members.numElements(); i++) {
      out.append(i == 0 ? "" : ",");
      if (list) {
        json(shape.members.get(0), members, i, out);
      } else {
        InternalRow entry = members.getStruct(i, 2);
        json(shape.members.get(1), entry, 1, Spelling.quote(text(shape.members.get(0), entry, 0), out).append(':'));
      }
    }
    return out.append(list ? ']' : '}');
  }
}
