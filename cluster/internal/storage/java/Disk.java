package wherefore.storage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.hadoop.conf.Configuration;

/** The operations on files that Spark lacks. SQL's reflect calls this on the driver, where it needs no job. */
public final class Disk {
  private Disk() {}

  /** Answers a request of disk.go's with its result, or with the path that failed and why. */
  public static String call(String text) throws IOException {
    JsonNode request = Request.JSON.readTree(text);
    List<String> paths = new ArrayList<>();
    request.get("paths").forEach(path -> paths.add(path.asText()));
    Configuration settings = Place.settings();
    ObjectNode answer = Request.JSON.createObjectNode();
    String operation = request.get("operation").asText();
    if (operation.equals("schemas")) {
      return Request.JSON.writeValueAsString(answer.putPOJO("result", Footers.of(paths, settings)));
    }
    List<Object> results = new ArrayList<>();
    for (String path : paths) {
      try {
        results.add(run(operation, path, request, settings));
      } catch (IOException | RuntimeException | NoSuchAlgorithmException e) {
        return Request.JSON.writeValueAsString(answer.put("path", path).put("failure", reason(e)));
      }
    }
    return Request.JSON.writeValueAsString(answer.putPOJO("result", results));
  }

  private static Object run(String operation, String path, JsonNode request, Configuration settings)
      throws IOException, NoSuchAlgorithmException {
    Place place = Place.of(path, settings);
    switch (operation) {
      case "resolve":
        return place.local() == null || !Files.exists(place.local()) ? path : "file://" + place.local().toRealPath();
      case "stat":
        return Entry.of(place);
      case "list":
        return Entry.below(place, request.path("further").asInt());
      case "read":
        try (InputStream in = place.open()) {
          return in.readAllBytes();
        }
      case "checksum":
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        copy(place, new DigestOutputStream(OutputStream.nullOutputStream(), digest));
        return HexFormat.of().formatHex(digest.digest());
      case "write":
        try (OutputStream out = place.create()) {
          out.write(request.has("content") ? request.get("content").binaryValue() : new byte[0]);
        }
        place.flush();
        return null;
      case "mkdir":
        mkdir(place);
        return null;
      case "rename":
        place.moveTo(Place.of(request.get("to").asText(), settings));
        return null;
      case "remove":
        place.removeAll();
        return null;
      default:
        throw new IllegalArgumentException("no operation " + operation);
    }
  }

  private static void mkdir(Place place) throws IOException {
    if (place.local() != null) {
      Files.createDirectory(place.local());
    } else if (!place.system().mkdirs(place.path())) {
      throw new IOException("the file system refuses to make a folder");
    }
  }

  /** Copies a file, and stops at an interrupt. */
  static void copy(Place from, OutputStream to) throws IOException {
    try (InputStream in = from.open()) {
      byte[] chunk = new byte[1 << 20];
      for (int n; (n = in.read(chunk)) >= 0; ) {
        checkInterrupt();
        to.write(chunk, 0, n);
      }
    }
  }

  static void checkInterrupt() throws InterruptedIOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException();
    }
  }

  /** Says why an operation failed: "missing", "denied", or the file system's own words. */
  static String reason(Exception e) {
    String message = String.valueOf(e.getMessage());
    if (e instanceof AccessDeniedException || message.contains("Permission denied")) {
      return "denied";
    } else if (e instanceof FileNotFoundException || e instanceof NoSuchFileException) {
      return "missing";
    } else if (e instanceof FileSystemException own && own.getReason() != null) {
      return own.getReason();
    }
    return e.getMessage() == null ? e.toString() : message.lines().findFirst().orElse("");
  }
}
