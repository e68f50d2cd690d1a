package procport.support;

import java.util.List;

/** A cursor over rows that were all read when it opened. Each move tells whether it ends on a row. */
public final class Cursor<T> {

    private final String name;
    private List<T> rows;
    // 0 before the first row, and one more than their number after the last.
    private int position;
    private boolean wasOpened;

    public Cursor(String name) {
        this.name = name;
    }

    public void open(List<T> found) {
        if (rows != null) {
            throw new RoutineException("42P03", "cursor \"" + name + "\" already in use");
        }
        rows = found;
        position = 0;
        wasOpened = true;
    }

    public boolean next() {
        return relative(1);
    }

    public boolean prior() {
        return relative(-1);
    }

    public boolean first() {
        return absolute(1);
    }

    public boolean last() {
        return absolute(-1);
    }

    public boolean absolute(Integer number) {
        requireOpen();
        return moveTo(required(number) < 0 ? rows.size() + 1L + number : number);
    }

    public boolean relative(Integer steps) {
        requireOpen();
        return moveTo((long) position + required(steps));
    }

    /** Tells whether it passed any row. */
    public boolean forward(Integer steps) {
        int before = position;
        return relative(steps) || Math.abs(position - before) > 1;
    }

    public boolean backward(Integer steps) {
        return forward(-required(steps));
    }

    /** MOVE FORWARD ALL. Tells whether it passed any row. */
    public boolean forwardAll() {
        return forward(Integer.MAX_VALUE);
    }

    public boolean backwardAll() {
        return backward(Integer.MAX_VALUE);
    }

    /** For WHERE CURRENT OF. */
    public T current() {
        requireOpen();
        if (position < 1 || position > rows.size()) {
            throw new RoutineException("24000", "cursor \"" + name + "\" is not positioned on a row");
        }
        return row();
    }

    public T row() {
        return rows.get(position - 1);
    }

    public void close() {
        requireOpen();
        rows = null;
    }

    /** What the server does to an open cursor whose transaction or block has ended. */
    public void drop() {
        rows = null;
    }

    private boolean moveTo(long wanted) {
        position = (int) Math.max(0, Math.min(wanted, rows.size() + 1L));
        return position >= 1 && position <= rows.size();
    }

    private void requireOpen() {
        if (!wasOpened) {
            throw new RoutineException("22004", "cursor variable \"" + name + "\" is null");
        }
        if (rows == null) {
            throw new RoutineException("34000", "cursor \"" + name + "\" does not exist");
        }
    }

    private static int required(Integer count) {
        if (count == null) {
            throw new RoutineException("22004", "relative or absolute cursor position is null");
        }
        return count;
    }
}
