package wherefore.storage;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.util.Arrays;

/** The records of a JSON file in any framing. Like DuckDB it allows NaN, and a comma before a closing bracket. */
final class JsonRecords implements Rows.Records {
  /** Takes a record from a parser that is at its first token, and leaves the parser at its last. */
  interface Taker {
    void take(JsonParser parser) throws IOException;
  }

  private static final int MOST_BYTES = 1 << 30;

  private static final JsonFactory FACTORY = JsonFactory.builder()
      .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_TRAILING_COMMA)
      .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
      .disable(JsonFactory.Feature.CHARSET_DETECTION)
      .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
      .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
      .streamReadConstraints(StreamReadConstraints.builder()
          .maxStringLength(MOST_BYTES).maxNameLength(MOST_BYTES).maxNumberLength(MOST_BYTES).maxNestingDepth(100).build())
      .build();

  private final Request request;
  private final Text text;
  private final Taker taker;
  private final long origin; // the offset at which the stream's parser starts
  private JsonParser stream; // of a file that is not read by lines
  private byte[] line = new byte[1 << 12];
  private long start;
  private boolean inList, sawList; // of the current document, where the request says within what its records are

  JsonRecords(Request request, Text text, Taker taker) {
    this.request = request;
    this.text = text;
    this.taker = taker;
    origin = text.offset();
  }

  @Override
  public long start() {
    return start;
  }

  @Override
  public boolean advance() throws IOException {
    try {
      return request.lines ? takeLine() : takeFromStream();
    } catch (StreamConstraintsException e) {
      throw new Fault(e.getMessage().contains("nesting") ? "deep" : "long record", "");
    } catch (JsonProcessingException e) {
      String reason = e.getOriginalMessage();
      if (reason.contains("end-of-input")) {
        throw new Fault("cut", "");
      }
      // Jackson goes on to advise on its own settings.
      Fault fault = new Fault(reason.contains("UTF-8") ? "json encoding" : "malformed", reason.split(": enable | \\(for | \\(not recognized")[0]);
      throw request.lines ? fault : fault.at(origin + e.getLocation().getByteOffset());
    }
  }

  private boolean takeLine() throws IOException {
    if (!text.hasMore()) {
      return false;
    }
    start = text.offset();
    int length = 0;
    for (int c; (c = text.read()) >= 0 && c != '\n'; line[length++] = (byte) c) {
      if (length == MOST_BYTES) {
        throw new Fault("long record", "");
      } else if (length == line.length) {
        line = Arrays.copyOf(line, 2 * length);
      }
    }
    try (JsonParser parser = FACTORY.createParser(line, 0, length)) {
      if (parser.nextToken() != null) {
        taker.take(parser);
      }
      if (parser.nextToken() != null) {
        throw new Fault("malformed", "the line goes on after its record");
      }
    }
    return true;
  }

  private boolean takeFromStream() throws IOException {
    if (stream == null) {
      stream = FACTORY.createParser(text);
      if (request.array && stream.nextToken() != JsonToken.START_ARRAY) {
        throw new Fault("malformed", "the file does not start with an array");
      }
    }
    JsonToken token = request.within == null ? stream.nextToken() : nextWithin();
    if (token == JsonToken.END_ARRAY && stream.nextToken() != null) {
      throw new Fault("malformed", "the file goes on after its array").at(origin + stream.currentTokenLocation().getByteOffset());
    } else if (token == null || token == JsonToken.END_ARRAY) {
      return false;
    }
    start = origin + stream.currentTokenLocation().getByteOffset();
    taker.take(stream);
    return true;
  }

  /** Moves to the next member of the list that each document has at the request's pointer. */
  private JsonToken nextWithin() throws IOException {
    for (JsonToken token; (token = stream.nextToken()) != null; ) {
      if (inList && token != JsonToken.END_ARRAY) {
        return token;
      }
      inList = false;
      if ((token == JsonToken.START_ARRAY || token == JsonToken.VALUE_NULL)
          && stream.getParsingContext().pathAsPointer().toString().equals(request.within)) {
        if (sawList) {
          throw new Fault("key twice", request.within.substring(request.within.lastIndexOf('/') + 1));
        }
        sawList = true;
        inList = token == JsonToken.START_ARRAY;
      } else if (stream.getParsingContext().inRoot()) {
        if (!sawList) {
          throw new Fault("no list", request.within);
        }
        sawList = false;
      }
    }
    return null;
  }

  /** Returns the current string or key. Jackson lets half of a surrogate pair pass, which no text can hold. */
  static String string(JsonParser parser) throws IOException {
    String text = parser.getText();
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i)) && (++i == text.length() || !Character.isSurrogatePair(text.charAt(i - 1), text.charAt(i)))) {
        throw new Fault("malformed", "a string has half of a surrogate pair");
      }
    }
    return text;
  }
}
