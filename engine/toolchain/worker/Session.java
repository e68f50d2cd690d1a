package procport;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The connections of one case, with a count of their round trips. Each call's first connection is the same one, and
 * stays open so that what was left on it can be read. Any further one is new, as it may be in a pool.
 */
final class Session implements AutoCloseable {
    interface Source {
        Connection open(boolean isFirst) throws SQLException;
    }

    private static final Set<String> TRANSACTION_CONTROL =
            Set.of("commit", "rollback", "setSavepoint", "releaseSavepoint");

    private final Source source;
    private final int statementSeconds;
    private final List<Connection> further = new ArrayList<>();
    private Connection first;
    private boolean firstIsTaken;
    private int roundTrips;
    private long startedAt;

    /** Where nobody may end a session, `statementSeconds` has the server end a statement. 0 for no limit. */
    Session(Source source, int statementSeconds) {
        this.source = source;
        this.statementSeconds = statementSeconds;
    }

    void startCall() {
        firstIsTaken = false;
        roundTrips = 0;
        startedAt = System.nanoTime();
    }

    int roundTrips() {
        return roundTrips;
    }

    /** Since the call started, without the time that connecting took. */
    double seconds() {
        return (System.nanoTime() - startedAt) / 1e9;
    }

    Connection borrow() throws SQLException {
        boolean staysOpen = !firstIsTaken;
        firstIsTaken = true;
        Connection connection = staysOpen ? first() : open(false);
        return Proxies.of(Connection.class, (self, method, args) -> {
            if (staysOpen && method.getName().equals("close")) {
                return null;
            }
            roundTrips += TRANSACTION_CONTROL.contains(method.getName()) ? 1 : 0;
            Object result = Proxies.forward(connection, method, args);
            if (statementSeconds > 0 && result instanceof Statement statement) {
                statement.setQueryTimeout(statementSeconds);
            }
            return result instanceof Statement ? counting(method.getReturnType(), result) : result;
        });
    }

    /** Undoes what a call left uncommitted, as closing its connection would. */
    void endCall() {
        if (first == null) {
            return;
        }
        try (Statement statement = first.createStatement()) {
            boolean countsTransactions = first.getMetaData().getURL().startsWith("jdbc:sqlserver");
            statement.execute(countsTransactions ? "IF @@TRANCOUNT > 0 ROLLBACK" : "ROLLBACK");
            first.setAutoCommit(true);
        } catch (SQLException lost) {
            // The next use of the connection reports it.
        }
    }

    /** The first value that the SQL gives, "" if it gives none, or null if it fails. */
    String ask(String sql) {
        try (Statement statement = first().createStatement()) {
            statement.setEscapeProcessing(false);
            if (!statement.execute(sql)) {
                return "";
            }
            ResultSet rows = statement.getResultSet();
            return rows.next() ? rows.getString(1) : "";
        } catch (SQLException refusal) {
            return null;
        }
    }

    private Connection first() throws SQLException {
        if (first == null) {
            first = open(true);
        }
        return first;
    }

    private Connection open(boolean isFirst) throws SQLException {
        long before = System.nanoTime();
        Connection connection = source.open(isFirst);
        if (!isFirst) {
            further.add(connection);
        }
        startedAt += System.nanoTime() - before;
        return connection;
    }

    private Object counting(Class<?> type, Object statement) {
        return Proxies.of(type, (self, method, args) -> {
            roundTrips += method.getName().startsWith("execute") ? 1 : 0;
            return Proxies.forward(statement, method, args);
        });
    }

    /** A transaction that the project left open must not last into the next case. */
    @Override
    public void close() throws SQLException {
        for (Connection connection : further) {
            connection.close();
        }
        if (first != null) {
            first.close();
        }
    }
}
