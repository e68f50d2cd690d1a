package procport.support;

import java.math.BigDecimal;
import java.sql.DataTruncation;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** An error as a handler sees it, whether the database raised it or the Java did. */
public record SqlError(String sqlState, int code, String message, RuntimeException cause) {

    private static final int SIGNAL_CODE = 1644;
    private static final int MAX_MESSAGE_LENGTH = 128;
    private static final String NO_DATA = "No data - zero rows fetched, selected, or processed";
    // Connector/J reports all of these as 22001.
    private static final Map<Integer, String> TRUE_STATES = Map.ofEntries(
            Map.entry(1138, "22004"),
            Map.entry(1263, "22004"),
            Map.entry(1264, "22003"),
            Map.entry(1265, "01000"),
            Map.entry(1292, "22007"),
            Map.entry(1365, "22012"),
            Map.entry(1367, "22007"),
            Map.entry(1416, "22003"),
            Map.entry(1441, "22008"),
            Map.entry(1690, "22003"),
            Map.entry(3140, "22032"),
            Map.entry(3141, "22032"),
            Map.entry(3144, "22032"),
            Map.entry(3146, "22032"),
            Map.entry(3155, "22003"),
            Map.entry(3156, "22018"),
            Map.entry(3158, "22032"));

    /** What SIGNAL and RESIGNAL raise. */
    static class Signal extends RoutineException {
        private static final long serialVersionUID = 1L;

        private final HashMap<String, String> items = new HashMap<>();
        // RESIGNAL with a SQLSTATE adds a condition, and keeps the one that was caught.
        private transient SqlError earlier;

        Signal(String sqlState, int code, String message) {
            super(sqlState, code, message);
        }
    }

    /** What the server would have called a mere warning. It is thrown only where a handler waits for it. */
    static final class Warning extends Signal {
        private static final long serialVersionUID = 1L;

        Warning(String sqlState, int code, String message) {
            super(sqlState, code, message);
        }
    }

    /** Throws the exception again if it is no SQL error, since no handler could have seen it. */
    public static SqlError of(RuntimeException exception) {
        if (exception instanceof RoutineException raised) {
            return new SqlError(raised.getSqlState(), raised.getErrorCode(), raised.getMessage(), raised);
        }
        for (Throwable cause = exception; cause != null; cause = cause.getCause()) {
            if (cause instanceof DataTruncation cut) {
                String state = TRUE_STATES.getOrDefault(cut.getErrorCode(), cut.getSQLState());
                String message = cut.getMessage().replaceFirst("^Data truncation: ", "");
                return new SqlError(state, cut.getErrorCode(), message, exception);
            }
            // The driver's own complaints have no error number.
            if (cause instanceof SQLException failure && failure.getErrorCode() != 0) {
                return new SqlError(failure.getSQLState(), failure.getErrorCode(), failure.getMessage(), exception);
            }
        }
        throw exception;
    }

    public static void requireCatchable(RuntimeException exception) {
        of(exception);
    }

    public static RoutineException signal(String sqlState, String message) {
        return signal(sqlState, SIGNAL_CODE, message);
    }

    /** What SIGNAL raises, which is another error if the message is NULL or too long. */
    public static RoutineException signal(String sqlState, Integer code, String message) {
        if (message == null || code == null) {
            String item = message == null ? "MESSAGE_TEXT" : "MYSQL_ERRNO";
            return new RoutineException("42000", 1231, "Variable '" + item + "' can't be set to the value of 'NULL'");
        }
        if (message.codePointCount(0, message.length()) > MAX_MESSAGE_LENGTH) {
            return new RoutineException("HY000", 1648, "Data too long for condition item 'MESSAGE_TEXT'");
        }
        return sqlState.startsWith("01")
                ? new Warning(sqlState, code, message)
                : new Signal(sqlState, code, message);
    }

    /** Sets an item such as TABLE_NAME. */
    public static RoutineException withItem(RoutineException raised, String item, String value) {
        if (raised instanceof Signal signal) {
            signal.items.put(item, value);
        }
        return raised;
    }

    /** The note that the server leaves when it rounds a value into a variable, which SQLWARNING catches. */
    public static void noteRounding(BigDecimal exact, BigDecimal stored, String variable) {
        if (exact != null && exact.compareTo(stored) != 0) {
            throw new Warning("01000", 1265, "Data truncated for column '" + variable + "' at row 1");
        }
    }

    /** RESIGNAL with a SQLSTATE: this error stays as the earlier condition. */
    public RoutineException followedBy(RoutineException raised) {
        if (raised instanceof Signal signal) {
            signal.earlier = this;
        }
        return raised;
    }

    /** What GET DIAGNOSTICS gives as NUMBER. */
    public int conditionCount() {
        return cause instanceof Signal signal && signal.earlier != null ? signal.earlier.conditionCount() + 1 : 1;
    }

    /** The first condition is the oldest. */
    public SqlError condition(int number) {
        return number < conditionCount() && number > 0 ? ((Signal) cause).earlier.condition(number) : this;
    }

    /** An item such as TABLE_NAME, which only a SIGNAL fills in. */
    public String item(String name) {
        return cause instanceof Signal signal ? signal.items.getOrDefault(name, "") : "";
    }

    /** The server has another error for a text that is too long where it is copied straight from a variable. */
    public RuntimeException asCopyInto(String... columns) {
        if (code == 1406 && Arrays.stream(columns).anyMatch(column -> message.contains("'" + column + "'"))) {
            return new RoutineException("01000", 1265, message.replace("Data too long", "Data truncated"));
        }
        return cause;
    }

    /** A FETCH past the last row. */
    public static RoutineException noData() {
        return new RoutineException("02000", 1329, NO_DATA);
    }

    /** A SELECT INTO that found no row. */
    public static RoutineException noDataWarning() {
        return new Warning("02000", 1329, NO_DATA);
    }

    public boolean hasCode(int wanted) {
        return code == wanted;
    }

    public boolean hasState(String wanted) {
        return sqlState.equals(wanted);
    }

    /** What SQLEXCEPTION stands for. */
    public boolean isException() {
        return !isWarning() && !isNotFound();
    }

    public boolean isWarning() {
        return sqlState.startsWith("01") || !isError();
    }

    public boolean isNotFound() {
        return sqlState.startsWith("02");
    }

    /** Whether it would end the routine if nothing handled it. */
    public boolean isError() {
        return !(cause instanceof Warning);
    }
}
