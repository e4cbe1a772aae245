package wherefore.storage;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;

/** A column or a part of one: its type, and how text spells its values. */
final class Shape implements Serializable {
  enum Kind { NULL, BOOLEAN, INTEGER, FLOAT, DECIMAL, TEXT, BYTES, DATE, TIMESTAMP, LIST, MAP, STRUCT }

  public String name = "", key = "", currency = "";
  public Kind kind;
  public int precision, scale;
  public List<Shape> members = List.of();

  public boolean raw, trim, decimalComma, amount, single, zoned;
  public List<String> nullWords = List.of(), thousands = List.of();
  public Pattern guarded;
  public Integer cell, folder, place;

  private static final Pattern NEGATIVE = Pattern.compile("[-\u2212\u2013(]");
  private static final Pattern AROUND_AMOUNT = Pattern.compile("^[^\\d.,]+|[^\\d.,]+$");
  private static final Pattern TIMESTAMP = Pattern.compile(
      "(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d):(\\d\\d)(?::(\\d\\d)(?:\\.(\\d{1,6})\\d*)?)?(?:Z| UTC|([+-])(\\d\\d):?(\\d\\d)?)?)?");

  /** Reports whether a pass of a probe looks at this value, or at a part of it. */
  boolean surveyed() {
    return place != null || members.stream().anyMatch(Shape::surveyed);
  }

  /** Reports whether values are written as SQL writes them. */
  boolean plain() {
    return guarded == null && !trim && !amount && !decimalComma && nullWords.isEmpty() && thousands.isEmpty();
  }

  /** Returns the value that a text spells, as Spark holds it. Nothing is rounded. */
  Object parse(String written) {
    String text = trim ? trimmed(written) : written;
    if (nullWords.contains(text)) {
      return null;
    }
    if (guarded != null && guarded.matcher(text).lookingAt()) {
      text = text.substring(1);
    }
    if (amount) {
      String number = AROUND_AMOUNT.matcher(text.replace(currency, "")).replaceAll("");
      text = number.isEmpty() ? "0" : NEGATIVE.matcher(text).find() ? "-" + number : number;
    }
    for (String mark : thousands) {
      text = text.replace(mark, "");
    }
    if (decimalComma) {
      text = text.replace(',', '.');
    }
    try {
      return switch (kind) {
        case TEXT -> UTF8String.fromString(text);
        case BOOLEAN -> truth(text);
        case INTEGER -> integer(text);
        case FLOAT -> real(text);
        case DECIMAL -> decimal(text);
        case DATE -> day(text);
        case TIMESTAMP -> microseconds(text);
        default -> throw new IllegalArgumentException();
      };
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw new Fault("misfit", written);
    }
  }

  static String trimmed(String text) {
    int start = 0, end = text.length();
    while (start < end && Character.getType(text.charAt(start)) == Character.SPACE_SEPARATOR) {
      start++;
    }
    while (start < end && Character.getType(text.charAt(end - 1)) == Character.SPACE_SEPARATOR) {
      end--;
    }
    return text.substring(start, end);
  }

  private static boolean truth(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "t", "yes", "y", "1" -> true;
      case "false", "f", "no", "n", "0" -> false;
      default -> throw new IllegalArgumentException();
    };
  }

  private static long integer(String text) {
    return text.indexOf('.') < 0 && text.indexOf('e') < 0 && text.indexOf('E') < 0 ? Long.parseLong(text) : new BigDecimal(text).longValueExact();
  }

  private static double real(String text) {
    if (!text.isEmpty() && text.charAt(text.length() - 1) <= '9') {
      return Double.parseDouble(text);
    }
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "nan" -> Double.NaN;
      case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
      case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
      default -> throw new IllegalArgumentException();
    };
  }

  private Decimal decimal(String text) {
    return Decimal.apply(new BigDecimal(text).setScale(scale), precision, scale);
  }

  private static int day(String text) {
    if (text.length() != 10 || text.charAt(4) != '-' || text.charAt(7) != '-') {
      throw new IllegalArgumentException();
    }
    int year = Integer.parseInt(text, 0, 4, 10), month = Integer.parseInt(text, 5, 7, 10);
    return (int) LocalDate.of(year, month, Integer.parseInt(text, 8, 10, 10)).toEpochDay();
  }

  private static long microseconds(String text) {
    Matcher m = TIMESTAMP.matcher(text);
    if (!m.matches()) {
      throw new IllegalArgumentException();
    }
    int hour = number(m, 2), minute = number(m, 3), second = number(m, 4);
    long time = hour == 24 && minute + second == 0 ? 86_400 : LocalTime.of(hour, minute, second).toSecondOfDay();
    long offset = ("-".equals(m.group(6)) ? -60 : 60) * (60 * number(m, 7) + number(m, 8));
    long fraction = m.group(5) == null ? 0 : Integer.parseInt(m.group(5) + "00000", 0, 6, 10);
    return (86_400L * day(m.group(1)) + time - offset) * 1_000_000 + fraction;
  }

  private static int number(Matcher m, int group) {
    return m.start(group) < 0 ? 0 : Integer.parseInt(m.group(group));
  }
}
