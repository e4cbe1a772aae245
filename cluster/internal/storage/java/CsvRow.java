package wherefore.storage;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.spark.unsafe.types.UTF8String;

/** The cells of one row after another, as source.CSVLayout defines them and DuckDB reads them. */
final class CsvRow {
  private static final int MOST_BYTES = 256 << 20;

  private final Request request;
  private final Text text;
  private final byte[] separator;
  private final boolean backslash;

  private byte[] bytes = new byte[1 << 10];
  private int length, highBits;
  private int[] ends = new int[16];
  boolean[] quoted = new boolean[16];
  private boolean feeds; // some row has ended in a line feed
  private long bareReturn = -1; // the first that ended a row

  /** The number of cells, which is 0 for an empty line. */
  int cells;
  long start;

  CsvRow(Request request, Text text) {
    this.request = request;
    this.text = text;
    separator = request.separator.getBytes(StandardCharsets.UTF_8);
    backslash = "\\".equals(request.escape);
  }

  /** Reads a row. One above the table may be malformed. */
  void read(boolean aboveTable) throws IOException {
    start = text.offset();
    length = highBits = cells = 0;
    int c;
    do {
      if (cells == ends.length) {
        ends = Arrays.copyOf(ends, 2 * cells);
        quoted = Arrays.copyOf(quoted, 2 * cells);
      }
      c = text.read();
      if (request.quoted && c == ' ' && separator[0] != ' ' && text.peek(0) == '"') {
        c = text.read();
      }
      quoted[cells] = request.quoted && c == '"';
      if (quoted[cells]) {
        c = readQuoted(aboveTable);
      }
      for (; !endsCell(c); c = text.read()) {
        append(c);
      }
      ends[cells++] = length;
    } while (takeSeparator(c));
    if (cells == 1 && length == 0 && !quoted[0]) {
      cells = 0;
    }
    endLine(c);
    if (highBits >= 0x80 && !aboveTable) {
      checkEncoding();
    }
  }

  private boolean endsCell(int c) throws IOException {
    if (c != (separator[0] & 0xFF)) {
      return c == '\n' || c == '\r' || c < 0;
    }
    for (int i = 1; i < separator.length; i++) {
      if (text.peek(i - 1) != (separator[i] & 0xFF)) {
        return false;
      }
    }
    return true;
  }

  private boolean takeSeparator(int c) throws IOException {
    if (c != (separator[0] & 0xFF)) {
      return false;
    }
    for (int i = 1; i < separator.length; i++) {
      text.read();
    }
    return true;
  }

  /** Reads up to the closing quote, and returns the first byte after it that is no space. */
  private int readQuoted(boolean lenient) throws IOException {
    boolean oneLine = true;
    for (int c = text.read(); c != '"' || !backslash && text.peek(0) == '"'; c = text.read()) {
      if (c == '"' || backslash && c == '\\') {
        c = text.read();
        if (c != '"' && c != '\\' && !lenient) {
          throw badQuote(oneLine, c);
        }
      } else if (c == '\n' || c == '\r') {
        oneLine = false;
        if (request.splittable() && !lenient) {
          throw new Fault("spanning", "\n");
        }
      }
      if (c < 0) {
        throw badQuote(oneLine, c);
      }
      append(c);
    }
    int c = text.read();
    while (c == ' ' && !endsCell(c)) {
      c = text.read();
    }
    if (!endsCell(c) && !lenient) {
      throw badQuote(oneLine, c);
    }
    return c;
  }

  /** Gathers the signs by which a probe may try another way of quoting. */
  private Fault badQuote(boolean oneLine, int c) throws IOException {
    while (c >= 0 && c != '\n' && c != '\r') {
      c = text.read();
    }
    long end = text.offset();
    while (c == '\n' || c == '\r') {
      c = text.read();
    }
    Fault fault = new Fault("quote", "").with("OneLine", oneLine).with("Last", c < 0);
    try (Text all = text.fromTheStart()) {
      while (all.offset() < end && (c = all.read()) >= 0) {
        if (c == '\\' && all.peek(0) == '"') {
          return fault.with("Escaped", all.offset() > start);
        }
      }
    }
    return fault;
  }

  private void endLine(int c) throws IOException {
    if (c == '\r' && text.peek(0) == '\n') {
      c = text.read();
    }
    feeds |= c == '\n';
    if (c == '\r' && bareReturn < 0) {
      bareReturn = text.offset() - 1;
    }
    // A table that DuckDB has passed is read as it stands.
    if (feeds && bareReturn >= 0 && !request.task.equals("rows")) {
      throw new Fault("return", "").at(bareReturn);
    }
  }

  private void append(int c) {
    if (length == bytes.length) {
      if (length >= MOST_BYTES) {
        throw new Fault("long row", "");
      }
      bytes = Arrays.copyOf(bytes, 2 * length);
    }
    highBits |= c;
    bytes[length++] = (byte) c;
  }

  private void checkEncoding() {
    for (int i = 0; i < cells; i++) {
      if (!UTF8String.fromBytes(bytes, from(i), ends[i] - from(i)).isValid()
          || !request.encoding.equals("utf-8") && string(i).contains(Text.UNDECODED)) {
        throw new Fault("encoding", request.encoding);
      }
    }
  }

  private int from(int cell) {
    return cell == 0 ? 0 : ends[cell - 1];
  }

  boolean isNull(int cell) {
    return cell >= cells || ends[cell] == from(cell) && !(quoted[cell] && request.quotedEmpty);
  }

  String string(int cell) {
    return cell >= cells ? "" : new String(bytes, from(cell), ends[cell] - from(cell), StandardCharsets.UTF_8);
  }

  UTF8String utf8(int cell) {
    return UTF8String.fromBytes(Arrays.copyOfRange(bytes, from(cell), ends[cell]));
  }

  /** Reports whether the row is what source.CSVLayout says of NullRows. */
  boolean ofNulls() {
    return request.nullRows && length == 0 && !isNull(0) && IntStream.range(1, cells).allMatch(this::isNull);
  }

  /** Reports whether the row has nothing but white space. */
  boolean blank() {
    return (length == 0 || bytes[0] <= ' ') && blank(new String(bytes, 0, length, StandardCharsets.UTF_8));
  }

  static boolean blank(String text) {
    return text.chars().allMatch(c -> Character.isSpaceChar(c) || "\t\n\f\r".indexOf(c) >= 0);
  }
}
