package wherefore.storage;

import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.sql.api.java.UDF0;

/** Ends a task that has been cancelled. Spark looks only between a task's input rows, and not while it pairs them. */
public final class Wanted implements UDF0<Boolean> {
  private static final long serialVersionUID = 1;

  @Override
  public Boolean call() {
    TaskContext task = TaskContext.get();
    if (task != null && task.isInterrupted()) {
      throw new TaskKilledException();
    }
    return true;
  }
}
