package procport;

import java.lang.reflect.Method;
import java.sql.DataTruncation;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import org.postgresql.util.PSQLException;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Reads the SQLSTATE and the server's own words from what a method threw. */
final class Failures {
    // Connector/J reports every error of class 22 as 22001. By MySQL's error number, the state that the server sent.
    private static final Map<Integer, String> MYSQL_STATES = Map.ofEntries(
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

    private Failures() {}

    static Map<String, Object> describe(Throwable thrown) {
        for (Throwable cause : Causes.of(thrown)) {
            Method sqlState = ClassUtils.getMethodIfAvailable(cause.getClass(), "getSqlState", new Class<?>[0]);
            if (sqlState != null) {
                ReflectionUtils.makeAccessible(sqlState);
                return error(String.valueOf(ReflectionUtils.invokeMethod(sqlState, cause)), cause.getMessage(), false);
            }
            if (cause instanceof SQLException failure && failure.getSQLState() != null) {
                return serverError(failure);
            }
        }
        Throwable root = Causes.root(thrown);
        String place = root.getStackTrace().length == 0 ? "" : " at " + root.getStackTrace()[0];
        return Map.of("exception", root + place);
    }

    private static Map<String, Object> serverError(SQLException failure) {
        if (failure instanceof PSQLException postgres && postgres.getServerErrorMessage() != null) {
            return error(failure.getSQLState(), postgres.getServerErrorMessage().getMessage(), true);
        }
        if (failure instanceof DataTruncation) {
            String state = MYSQL_STATES.getOrDefault(failure.getErrorCode(), failure.getSQLState());
            return error(state, failure.getMessage().replaceFirst("^Data truncation: ", ""), true);
        }
        return error(failure.getSQLState(), failure.getMessage(), true);
    }

    private static Map<String, Object> error(String state, String message, boolean fromServer) {
        Map<String, String> error = Map.of("sqlstate", state, "message", Objects.requireNonNullElse(message, ""));
        return Map.of("error", error, "from_server", fromServer);
    }
}
