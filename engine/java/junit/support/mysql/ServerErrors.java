package procport.testing;

import java.sql.DataTruncation;
import java.sql.SQLException;
import java.util.Map;

/** An error as MySQL sent it, before the driver reworded it. */
public final class ServerErrors {

    // Connector/J reports every error of class 22 as 22001. By MySQL's error number, the state that the server sent.
    private static final Map<Integer, String> STATES = Map.ofEntries(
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

    private ServerErrors() {}

    public static String stateOf(SQLException failure) {
        return failure instanceof DataTruncation
                ? STATES.getOrDefault(failure.getErrorCode(), failure.getSQLState())
                : failure.getSQLState();
    }

    public static String messageOf(SQLException failure) {
        String message = failure.getMessage();
        return failure instanceof DataTruncation ? message.replaceFirst("^Data truncation: ", "") : message;
    }
}
