package wherefore.storage;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;

/** Works on a fake store in the given folder, and prints what it sees. The store has no FileContext and shows no folders. */
public final class Stores extends FilterFileSystem {
  private long inode;

  private Stores() throws IOException {
    super(new RawLocalFileSystem());
    fs.initialize(URI.create("file:///"), new Configuration());
  }

  @Override
  public URI getUri() {
    return URI.create("fake://bucket");
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    if (super.getFileStatus(path).isDirectory()) {
      throw new FileNotFoundException();
    }
    var status = new HdfsFileStatus.Builder().path(new byte[0]).fileId(inode).build();
    return status.makeQualified(getUri(), path);
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    return !from.getName().equals("stuck") && !exists(to) && super.rename(from, to);
  }

  private static Place put(Place folder, String name) throws IOException {
    try (OutputStream out = folder.child(name).create()) {
      out.write(name.getBytes());
    }
    return folder.child(name);
  }

  public static void main(String[] args) throws IOException {
    Stores store = new Stores();
    Place folder = new Place(store, new Path(args[0], "prefix")), target = put(folder, "old");
    var content = java.nio.file.Path.of(args[0], "prefix", "old");
    try {
      put(folder, "stuck").moveTo(target);
    } catch (IOException e) {
      System.out.println("after a failure: " + Files.readString(content));
    }
    String before = Entry.of(target).identity;
    put(folder, "new").moveTo(target);
    store.inode++;
    System.out.println("after a success: " + Files.readString(content));
    System.out.println("told apart: " + !before.equals(Entry.of(target).identity));
  }
}
