package procport.support;

import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** An error as an EXCEPTION clause sees it, whether the database raised it or the Java did. */
public final class SqlError {

    // A cancelled query and a failed assertion pass WHEN OTHERS by.
    private static final Set<String> NOT_ORDINARY = Set.of("57014", "P0004");

    private final RuntimeException cause;
    // Null for an error that the Java raised.
    private final ServerErrorMessage report;

    private SqlError(RuntimeException cause, ServerErrorMessage report) {
        this.cause = cause;
        this.report = report;
    }

    /** Throws the exception again if WHEN OTHERS would not have caught it. */
    public static SqlError of(RuntimeException exception) {
        SqlError error = ofAny(exception);
        if (!error.isOrdinary()) {
            throw exception;
        }
        return error;
    }

    /** Throws the exception again if it is no SQL error. */
    public static SqlError ofAny(RuntimeException exception) {
        if (exception instanceof RoutineException) {
            return new SqlError(exception, null);
        }
        for (Throwable inner = exception; inner != null; inner = inner.getCause()) {
            if (inner instanceof PSQLException failure && failure.getServerErrorMessage() != null) {
                return new SqlError(exception, failure.getServerErrorMessage());
            }
        }
        throw exception;
    }

    public static void requireCatchable(RuntimeException exception) {
        of(exception);
    }

    /** The value of a RAISE ... USING option. */
    public static String raiseOption(String value) {
        if (value == null) {
            throw new RoutineException("22004", "RAISE statement option cannot be null");
        }
        return value;
    }

    /** An ERRCODE that is worked out at run time. Condition names are not looked up. */
    public static String checkedState(String code) {
        if (!code.matches("[0-9A-Z]{5}")) {
            throw new RoutineException("42704", "unrecognized exception condition \"" + code + "\"");
        }
        return code;
    }

    public static String callStack() {
        return Arrays.toString(Thread.currentThread().getStackTrace());
    }

    /** A state that ends in 000 stands for its whole class. */
    public boolean is(String state) {
        return state.endsWith("000") ? sqlState().startsWith(state.substring(0, 2)) : sqlState().equals(state);
    }

    public boolean isOrdinary() {
        return !NOT_ORDINARY.contains(sqlState());
    }

    public String sqlState() {
        return report == null ? ((RoutineException) cause).getSqlState() : report.getSQLState();
    }

    public String message() {
        return report == null ? cause.getMessage() : report.getMessage();
    }

    public String detail() {
        return field("detail", ServerErrorMessage::getDetail);
    }

    public String hint() {
        return field("hint", ServerErrorMessage::getHint);
    }

    public String schema() {
        return field("schema", ServerErrorMessage::getSchema);
    }

    public String table() {
        return field("table", ServerErrorMessage::getTable);
    }

    public String column() {
        return field("column", ServerErrorMessage::getColumn);
    }

    public String constraint() {
        return field("constraint", ServerErrorMessage::getConstraint);
    }

    public String dataType() {
        return field("dataType", ServerErrorMessage::getDatatype);
    }

    /** Java's call stack, where the server gave its own. */
    public String context() {
        return Arrays.toString(cause.getStackTrace());
    }

    private String field(String name, Function<ServerErrorMessage, String> fromServer) {
        if (cause instanceof DetailedException detailed) {
            return detailed.getField(name);
        }
        return report == null ? "" : Objects.requireNonNullElse(fromServer.apply(report), "");
    }
}
