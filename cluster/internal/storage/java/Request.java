package wherefore.storage;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.Serializable;
import java.util.List;

/** What a scan or a write is to do. request.go makes it, and says what each field means. */
final class Request implements Serializable {
  static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
      .streamReadConstraints(StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build()).build());

  public String task, format;
  public String compression = "";
  public List<File> files = List.of();
  public List<Shape> columns = List.of();
  public long pieceBytes;

  public String encoding = "utf-8", separator, escape;
  public int skip, width;
  public boolean quoted, quotedEmpty, nullRows, bare, serial;
  public List<LeftOut> leftOut = List.of();

  public boolean lines, array, whole;
  public String within;

  public String find;
  public int first, headBytes, tailBytes;

  public String draft, target, quotedFor, mistakable, guardable, signedNumber;

  static final class File implements Serializable {
    public String path;
    public long size;
    public List<String> folders = List.of();
  }

  static final class LeftOut implements Serializable {
    public boolean blank;
    public List<List<String>> rows = List.of();
    public Integer index;
  }

  static Request of(String text) {
    try {
      return JSON.readValue(text, Request.class);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** Reports whether the start of a record can be told from the middle of a file. */
  boolean splittable() {
    return compression.isEmpty() && encoding.equals("utf-8") && !task.equals("ends") && (format.equals("csv") ? !serial : lines);
  }
}
