package procport.support;

import java.util.List;

/** A cursor over rows that were all read when it opened, as MySQL's own are. */
public final class Cursor<T> {

    private List<T> rows;
    private int fetched;

    public void open(List<T> found) {
        if (rows != null) {
            throw new RoutineException("24000", 1325, "Cursor is already open");
        }
        rows = found;
        fetched = 0;
    }

    /** Moves to the next row, if there is one. */
    public boolean next() {
        requireOpen();
        return ++fetched <= rows.size();
    }

    public T row() {
        return rows.get(fetched - 1);
    }

    public void close() {
        requireOpen();
        rows = null;
    }

    private void requireOpen() {
        if (rows == null) {
            throw new RoutineException("24000", 1326, "Cursor is not open");
        }
    }
}
