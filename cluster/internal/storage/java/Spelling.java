package wherefore.storage;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDate;

/** Plain values as DuckDB writes them. */
final class Spelling {
  private static final long DAY = 86_400_000_000L;

  private Spelling() {}

  static StringBuilder quote(String text, StringBuilder out) {
    JsonStringEncoder.getInstance().quoteAsString(text, out.append('"'));
    return out.append('"');
  }

  static String inJson(double value) {
    return Double.isFinite(value) ? finite(value, -6, 20, false) : Double.toString(value);
  }

  static String inCsv(double value) {
    if (Double.isFinite(value)) {
      return finite(value, -4, 15, true);
    }
    return Double.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  }

  /** Writes the fewest digits that give the value back, with an exponent where that lies outside a range. */
  private static String finite(double value, int least, int most, boolean padded) {
    String java = NumberOutput.toString(value, true); // before Java 19, Double.toString may give a digit too many
    if (java.indexOf('E') < 0) {
      return java;
    }
    BigDecimal exact = new BigDecimal(java).stripTrailingZeros();
    BigDecimal shorter = exact.round(new MathContext(1));
    if (exact.precision() == 2 && shorter.doubleValue() == value) { // Java writes 5e-324 with two digits
      exact = shorter.stripTrailingZeros();
    }
    int exponent = exact.precision() - exact.scale() - 1;
    if (exponent >= least && exponent <= most) {
      return exact.toPlainString() + (exact.scale() > 0 ? "" : ".0");
    }
    String power = padded ? (exponent < 0 ? "-" : "+") + digits(Math.abs(exponent), 2) : Integer.toString(exponent);
    return exact.movePointLeft(exponent).stripTrailingZeros().toPlainString() + "e" + power;
  }

  static String date(long days) {
    if (Math.abs(days) == Integer.MAX_VALUE) {
      return days > 0 ? "infinity" : "-infinity";
    }
    LocalDate day = LocalDate.ofEpochDay(days);
    String rest = "-" + digits(day.getMonthValue(), 2) + "-" + digits(day.getDayOfMonth(), 2);
    return day.getYear() > 0 ? digits(day.getYear(), 4) + rest : digits(1 - day.getYear(), 4) + rest + " (BC)";
  }

  static String timestamp(long microseconds) {
    if (Math.abs(microseconds) == Long.MAX_VALUE) {
      return date(Long.signum(microseconds) * Integer.MAX_VALUE);
    }
    long seconds = Math.floorMod(microseconds, DAY) / 1_000_000, fraction = Math.floorMod(microseconds, 1_000_000);
    String whole = date(Math.floorDiv(microseconds, DAY)) + " " + digits(seconds / 3600, 2) + ":" + digits(seconds / 60 % 60, 2) + ":"
        + digits(seconds % 60, 2);
    return fraction == 0 ? whole : whole + BigDecimal.valueOf(fraction, 6).stripTrailingZeros().toPlainString().substring(1);
  }

  private static String digits(long n, int least) {
    String text = Long.toString(n);
    return "0".repeat(Math.max(0, least - text.length())) + text;
  }
}
