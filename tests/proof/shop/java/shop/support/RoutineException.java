package shop.support;

public class RoutineException extends RuntimeException {
    private final String sqlState;

    public RoutineException(String sqlState, String message) {
        super(message);
        this.sqlState = sqlState;
    }

    public String getSqlState() {
        return sqlState;
    }
}
