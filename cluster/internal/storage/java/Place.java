package wherefore.storage;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.spark.sql.SparkSession;

/**
 * A path on one of Hadoop's file systems. For the machine's own disk it goes round Hadoop, which would leave checksum
 * files there, follow no link, and start a process to learn of permissions.
 */
record Place(FileSystem system, Path path) {
  private static final Pattern URL = Pattern.compile("(?s)([a-zA-Z][a-zA-Z0-9+.-]+)://([^/]*)(.*)");

  /** Returns the session's Hadoop settings. Only the driver has a session. */
  static Configuration settings() {
    return SparkSession.active().sessionState().newHadoopConf();
  }

  /** Takes a path as it is written: no character in it is an escape or a pattern. */
  static Place of(String text, Configuration settings) throws IOException {
    Matcher m = URL.matcher(text);
    Path path = m.matches() ? new Path(m.group(1), m.group(2).isEmpty() ? null : m.group(2), m.group(3)) : new Path(null, null, text);
    FileSystem system = path.getFileSystem(settings);
    return new Place(system instanceof ChecksumFileSystem checked ? checked.getRawFileSystem() : system, path);
  }

  Place parent() {
    return new Place(system, path.getParent());
  }

  Place child(String name) {
    return new Place(system, new Path(path, new Path(null, null, "./" + name)));
  }

  /** Returns the path on this machine's disk, or null if it lies elsewhere. */
  java.nio.file.Path local() {
    return system instanceof RawLocalFileSystem ? java.nio.file.Path.of(path.toUri().getPath()) : null;
  }

  long size() throws IOException {
    return system.getFileStatus(path).getLen();
  }

  FSDataInputStream open() throws IOException {
    return system.open(path);
  }

  /** Starts a file. Only on the machine's own disk must its folder exist, since an object store has none. */
  OutputStream create() throws IOException {
    return local() != null ? Files.newOutputStream(local()) : system.create(path);
  }

  /** Puts a finished file on the disk, so that a crash after it is renamed cannot leave an empty one. */
  void flush() throws IOException {
    if (local() != null) {
      try (var file = new java.io.FileOutputStream(local().toFile(), true)) {
        file.getFD().sync();
      }
    }
  }

  /** Gives this file the permissions of another, if that exists. */
  void takePermissions(Place old) throws IOException {
    if (local() != null && Files.exists(old.local())) {
      Files.setPosixFilePermissions(local(), Files.getPosixFilePermissions(old.local()));
    } else if (local() == null && system.exists(old.path)) {
      FsPermission permission = system.getFileStatus(old.path).getPermission();
      if (!permission.equals(system.getFileStatus(path).getPermission())) {
        system.setPermission(path, permission);
      }
    }
  }

  /** Replaces any file at the new path, in one step where the file system can. */
  void moveTo(Place to) throws IOException {
    if (local() != null) {
      // Spark checks a Parquet file against the checksums that it left beside the one that it wrote.
      Files.deleteIfExists(to.local().resolveSibling("." + to.local().getFileName() + ".crc"));
      Files.move(local(), to.local(), StandardCopyOption.ATOMIC_MOVE);
    } else if (!system.exists(to.path)) {
      rename(path, to.path);
    } else if (List.of("hdfs", "viewfs").contains(system.getUri().getScheme())) {
      FileContext.getFileContext(system.getUri(), system.getConf()).rename(path, to.path, Options.Rename.OVERWRITE);
    } else {
      // Other stores have no FileContext, or one that deletes the old file before it tries to move the new.
      Place old = to.parent().child("." + to.path.getName() + ".replaced-" + UUID.randomUUID());
      rename(to.path, old.path);
      try {
        rename(path, to.path);
      } catch (IOException | RuntimeException e) {
        try {
          rename(old.path, to.path);
        } catch (IOException | RuntimeException again) {
          throw new IOException(Disk.reason(e) + "; the old file is now " + old.path, e);
        }
        throw e;
      }
      try {
        old.removeAll();
      } catch (IOException e) {
        // The file is replaced, which is what the caller must hear.
      }
    }
  }

  private void rename(Path from, Path to) throws IOException {
    if (!system.rename(from, to)) {
      throw new IOException("the file system refuses to rename it");
    }
  }

  void removeAll() throws IOException {
    if (!system.delete(path, true) && system.exists(path)) {
      throw new IOException("the file system refuses to remove it");
    }
  }
}
