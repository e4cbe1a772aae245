package wherefore.storage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.charset.StandardCharsets;
import java.util.Base64;

/** What is wrong with a file. It reaches Go inside Spark's message, and becomes a files.Fault there. */
final class Fault extends RuntimeException {
  /** More than a message quotes, and little enough for Spark to pass on whole. */
  private static final int MOST_TEXT = 200;

  private final ObjectNode fields = Request.JSON.createObjectNode();

  /** Where in the file's text the fault lies, if that is not where its record starts. */
  long offset = -1;

  Fault(String kind, String text) {
    text = String.valueOf(text);
    fields.put("Kind", kind).put("Text", text.substring(0, Math.min(text.length(), MOST_TEXT)));
  }

  Fault with(String name, Object value) {
    fields.set(name, Request.JSON.valueToTree(value));
    return this;
  }

  Fault at(long offset) {
    this.offset = offset;
    return this;
  }

  /** Returns what to throw at Spark, which drops the message of an exception whose class the driver cannot find. */
  RuntimeException forSpark() {
    return new RuntimeException("wherefore-fault:" + Base64.getEncoder().encodeToString(fields.toString().getBytes(StandardCharsets.UTF_8)));
  }
}
