package wherefore.storage;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** Takes from each record what a scan wants of it or, in a probe's pass, the text at some places. */
final class JsonValues implements JsonRecords.Taker {
  /** Reads a value that is not null, and leaves the parser at its last token. */
  private interface Reader {
    Object read(JsonParser parser) throws IOException;
  }

  private record Field(int ordinal, Reader reader) {}

  private static final Reader SKIP = parser -> {
    parser.skipChildren();
    return null;
  };

  private final Rows rows;
  private final boolean scanning;
  private final Map<String, Field> columns;
  private final Object[] blank;

  JsonValues(Rows rows) {
    this.rows = rows;
    scanning = rows.request.task.equals("rows");
    columns = fields(rows.request.columns, scanning ? rows.schema : null);
    blank = scanning ? rows.blankRow() : new Object[columns.size()];
  }

  @Override
  public void take(JsonParser parser) throws IOException {
    Object[] values = blank.clone();
    if (rows.request.whole) {
      Field only = columns.get(rows.request.columns.get(0).key);
      if (only == null) {
        parser.skipChildren();
      } else {
        values[only.ordinal] = read(only.reader, parser);
      }
    } else if (parser.currentToken() == JsonToken.START_OBJECT) {
      fill(values, columns, parser);
    } else if (parser.currentToken() != JsonToken.VALUE_NULL) {
      throw new Fault("stray", "");
    }
    if (scanning) {
      rows.add(values);
    }
  }

  private static Object read(Reader reader, JsonParser parser) throws IOException {
    return parser.currentToken() == JsonToken.VALUE_NULL ? null : reader.read(parser);
  }

  /** Makes readers by key, for the fields that a type has kept or, without one, for those that are surveyed. */
  private Map<String, Field> fields(List<Shape> members, StructType type) {
    Map<String, Field> fields = new HashMap<>();
    for (Shape member : members) {
      if (type == null && member.surveyed()) {
        fields.put(member.key, new Field(fields.size(), reader(member, null)));
      } else if (type != null && member.folder == null && type.getFieldIndex(member.name).isDefined()) {
        fields.put(member.key, new Field(type.fieldIndex(member.name), reader(member, type.apply(member.name).dataType())));
      }
    }
    return fields;
  }

  private static Object[] fill(Object[] values, Map<String, Field> fields, JsonParser parser) throws IOException {
    boolean[] seen = new boolean[values.length];
    for (String key; (key = parser.nextFieldName()) != null; ) {
      Field field = fields.get(key);
      parser.nextToken();
      if (field == null) {
        parser.skipChildren();
      } else if (seen[field.ordinal]) {
        throw new Fault("key twice", key);
      } else {
        seen[field.ordinal] = true;
        values[field.ordinal] = read(field.reader, parser);
      }
    }
    return values;
  }

  private Reader reader(Shape shape, DataType type) {
    switch (shape.kind) {
      case STRUCT:
        Map<String, Field> fields = fields(shape.members, (StructType) type);
        return parser -> new GenericInternalRow(fill(new Object[fields.size()], fields, at(JsonToken.START_OBJECT, parser)));
      case LIST:
        Reader member = reader(shape.members.get(0), type == null ? null : ((ArrayType) type).elementType());
        return parser -> {
          List<Object> members = new ArrayList<>();
          for (at(JsonToken.START_ARRAY, parser); parser.nextToken() != JsonToken.END_ARRAY; ) {
            members.add(read(member, parser));
          }
          return new GenericArrayData(members.toArray());
        };
      case MAP:
        return entries(shape, type == null ? null : (StructType) ((ArrayType) type).elementType());
      default:
        return leaf(shape);
    }
  }

  /** Reads an object as a list of entries, of which a scan may have kept only the keys or the values. */
  private Reader entries(Shape map, StructType entry) {
    boolean keys = entry != null && entry.getFieldIndex("key").isDefined();
    boolean values = entry == null || entry.getFieldIndex("value").isDefined();
    Reader value = values ? reader(map.members.get(1), entry == null ? null : entry.apply("value").dataType()) : SKIP;
    return parser -> {
      List<Object> entries = new ArrayList<>();
      Set<String> seen = new HashSet<>();
      for (at(JsonToken.START_OBJECT, parser); parser.nextToken() != JsonToken.END_OBJECT; ) {
        String key = JsonRecords.string(parser);
        if (!seen.add(key)) {
          throw new Fault("key twice", key);
        }
        parser.nextToken();
        Object k = map.members.get(0).parse(key), v = read(value, parser);
        entries.add(new GenericInternalRow(keys && values ? new Object[] {k, v} : new Object[] {keys ? k : v}));
      }
      return new GenericArrayData(entries.toArray());
    };
  }

  private Reader leaf(Shape shape) {
    if (!scanning) {
      return parser -> {
        rows.survey(shape.place, text(parser, shape.raw));
        return null;
      };
    } else if (shape.kind == Shape.Kind.FLOAT && shape.plain()) {
      return parser -> parser.currentToken().isNumeric() ? (Object) parser.getDoubleValue() : shape.parse(text(parser, false));
    }
    return parser -> shape.parse(text(parser, false));
  }

  private static JsonParser at(JsonToken wanted, JsonParser parser) throws IOException {
    if (parser.currentToken() != wanted) {
      throw new Fault("misfit", text(parser, true));
    }
    return parser;
  }

  /** Returns a string as it is, unless it is to be raw, and any other value as JSON without white space. */
  private static String text(JsonParser parser, boolean raw) throws IOException {
    if (parser.currentToken() == JsonToken.VALUE_STRING && !raw) {
      return JsonRecords.string(parser);
    } else if (parser.currentToken().isNumeric()) {
      return number(parser);
    }
    StringBuilder out = new StringBuilder();
    for (int depth = 0; ; parser.nextToken()) {
      JsonToken token = parser.currentToken();
      if (!token.isStructEnd() && out.length() > 0 && "[{:".indexOf(out.charAt(out.length() - 1)) < 0) {
        out.append(',');
      }
      switch (token) {
        case FIELD_NAME -> Spelling.quote(JsonRecords.string(parser), out).append(':');
        case VALUE_STRING -> Spelling.quote(JsonRecords.string(parser), out);
        default -> out.append(token.isNumeric() ? number(parser) : token.asString());
      }
      depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
      if (depth == 0) {
        return out.toString();
      }
    }
  }

  /** Spells a number as the file does, except that an integer has no negative zero. */
  private static String number(JsonParser parser) throws IOException {
    return parser.getText().equals("-0") ? "0" : parser.getText();
  }
}
