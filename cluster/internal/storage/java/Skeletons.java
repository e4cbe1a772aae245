package wherefore.storage;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Takes from each record one with the same structure and none of its data: each plain value gives way to a stock value
 * of its kind, and a list keeps one member of each structure.
 */
final class Skeletons implements JsonRecords.Taker {
  /** Bounds what is remembered in order to spare Spark repeats. */
  private static final int MOST_REMEMBERED = 16 << 20;

  /** Numbers with this many digits before any point are surveyed, since a float or 64 bits may not hold them. */
  private static final int LONG_DIGITS = 16;

  /** So are those with more significant digits than a float needs. */
  private static final Pattern PRECISE = Pattern.compile("-?[0.]*[1-9](\\.?\\d){17}");

  private final Rows rows;
  private final Set<String> seen = new HashSet<>();
  private long remembered;

  Skeletons(Rows rows) {
    this.rows = rows;
  }

  @Override
  public void take(JsonParser parser) throws IOException {
    String skeleton = of(parser, new StringBuilder()).toString();
    if (rows.request.first == 0 && !seen.add(skeleton)) {
      return;
    }
    if ((remembered += skeleton.length()) > MOST_REMEMBERED) {
      seen.clear();
      remembered = 0;
    }
    rows.add(UTF8String.fromString(skeleton));
  }

  private static StringBuilder of(JsonParser parser, StringBuilder out) throws IOException {
    switch (parser.currentToken()) {
      case START_OBJECT:
        out.append('{');
        for (String comma = ""; parser.nextToken() != JsonToken.END_OBJECT; comma = ",") {
          Spelling.quote(JsonRecords.string(parser), out.append(comma)).append(':');
          parser.nextToken();
          of(parser, out);
        }
        return out.append('}');
      case START_ARRAY:
        Set<String> members = new LinkedHashSet<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          members.add(of(parser, new StringBuilder()).toString());
        }
        return out.append('[').append(String.join(",", members)).append(']');
      case VALUE_STRING:
        JsonRecords.string(parser); // which checks it
        return out.append("\"\"");
      case VALUE_NULL:
        return out.append("null");
      case VALUE_TRUE, VALUE_FALSE:
        return out.append("true");
      default:
        return number(parser, out);
    }
  }

  /** Keeps what DuckDB tells apart: a fraction, a sign, a long number, and one beyond 64 bits. */
  private static StringBuilder number(JsonParser parser, StringBuilder out) throws IOException {
    String text = parser.getText();
    int sign = text.startsWith("-") ? 1 : 0, digits = 0;
    while (sign + digits < text.length() && Character.isDigit(text.charAt(sign + digits))) {
      digits++;
    }
    String stock = digits < LONG_DIGITS && !(text.length() > 18 && PRECISE.matcher(text).lookingAt()) ? "1" : "1" + "0".repeat(LONG_DIGITS);
    if (parser.currentToken() == JsonToken.VALUE_NUMBER_FLOAT) {
      return out.append(stock).append(".5");
    } else if (digits >= LONG_DIGITS && parser.getBigIntegerValue().bitLength() > 64 - sign) {
      return out.append(stock).append(stock);
    }
    return out.append(text, 0, sign).append(stock);
  }
}
