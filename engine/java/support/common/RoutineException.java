package procport.support;

/** An error that the original routine raised, or that the database would have raised while running it. */
public class RoutineException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final String sqlState;
    private final int errorCode;

    public RoutineException(String sqlState, String message) {
        this(sqlState, 0, message);
    }

    public RoutineException(String sqlState, int errorCode, String message) {
        super(message);
        this.sqlState = sqlState;
        this.errorCode = errorCode;
    }

    public String getSqlState() {
        return sqlState;
    }

    /** The vendor's error number, or 0 where the database has none. */
    public int getErrorCode() {
        return errorCode;
    }
}
