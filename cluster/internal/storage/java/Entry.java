package wherefore.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;

/** A file or a folder, with links followed. */
final class Entry {
  /** Bounds a listing of folders that were not asked for. */
  private static final int MOST_AHEAD = 100_000;

  public String name, identity = "", real = "", failure = "";
  public long size, milliseconds;
  public boolean folder, irregular, readOnly;
  /** What a folder holds, if it was listed. */
  public List<Entry> entries;

  private Place place;
  private boolean link;

  static Entry of(Place place) throws IOException {
    if (place.local() == null) {
      FileStatus status = place.system().getFileStatus(place.path());
      Entry e = of(place, status);
      e.readOnly = status.isFile() && (status.getPermission().toShort() & 0222) == 0;
      return e;
    }
    Map<String, Object> stat = Files.readAttributes(place.local(), "unix:size,lastModifiedTime,isDirectory,isOther,mode,ino,ctime");
    Entry e = new Entry();
    e.place = place;
    e.name = place.path().getName();
    e.size = (Long) stat.get("size");
    e.milliseconds = ((FileTime) stat.get("lastModifiedTime")).toMillis();
    e.folder = (Boolean) stat.get("isDirectory");
    e.irregular = (Boolean) stat.get("isOther");
    e.readOnly = ((Integer) stat.get("mode") & 0222) == 0;
    e.identity = stat.get("ino") + " " + stat.get("ctime");
    e.real = place.local().toRealPath().toString();
    e.link = Files.isSymbolicLink(place.local());
    return e;
  }

  private static Entry of(Place place, FileStatus status) {
    Entry e = new Entry();
    e.place = place;
    e.name = status.getPath().getName();
    e.size = status.getLen();
    e.milliseconds = status.getModificationTime();
    e.folder = status.isDirectory();
    e.identity = status instanceof EtagSource tagged ? String.valueOf(tagged.getEtag())
        : status instanceof HdfsFileStatus inode ? Long.toString(inode.getFileId()) : "";
    return e;
  }

  /** Lists a folder and, as far as that works, those that are neither hidden nor links on some further levels. */
  static List<Entry> below(Place folder, int further) throws IOException {
    List<Entry> top = in(folder), level = top;
    for (int listed = 0; further > 0 && !level.isEmpty() && listed < MOST_AHEAD; further--, listed += level.size()) {
      Disk.checkInterrupt();
      level = level.parallelStream().filter(e -> e.folder && !e.link && !e.name.matches("\\..*|_[^=]*")).flatMap(Entry::open).toList();
    }
    return top;
  }

  private Stream<Entry> open() {
    try {
      entries = in(place);
      return entries.stream();
    } catch (IOException e) {
      return Stream.empty(); // whoever needs this folder asks for it, and hears why
    }
  }

  private static List<Entry> in(Place folder) throws IOException {
    List<Entry> entries = new ArrayList<>();
    if (folder.local() == null) {
      for (FileStatus status : folder.system().listStatus(folder.path())) {
        entries.add(of(folder.child(status.getPath().getName()), status));
      }
      return entries;
    }
    try (var paths = Files.newDirectoryStream(folder.local())) {
      for (var path : paths) {
        String name = path.getFileName().toString();
        try {
          entries.add(of(folder.child(name)));
        } catch (IOException | IllegalArgumentException e) { // a broken link, or a name that Java cannot spell
          Entry broken = new Entry();
          broken.name = name;
          broken.failure = Disk.reason(e);
          entries.add(broken);
        }
      }
    }
    return entries;
  }
}
