package procport.support;

/** Work that can be undone by itself, while the transaction around it goes on. */
public final class Subtransaction {

    private final Runnable undo;
    private final Runnable end;
    private boolean isClosed;

    Subtransaction(Runnable undo, Runnable end) {
        this.undo = undo;
        this.end = end;
    }

    /** Undoes the work, and closes. */
    public void rollback() {
        undo.run();
        close();
    }

    /** Keeps whatever has not been undone. */
    public void close() {
        if (!isClosed) {
            isClosed = true;
            end.run();
        }
    }
}
