package procport;

import com.fasterxml.jackson.databind.JsonNode;
import com.mysql.cj.jdbc.JdbcConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;

/** Hands a case the connection of the one before, reset by the server. Connecting takes longer than most calls. */
final class SpareConnection implements AutoCloseable {
    // The driver itself remembers what any other setter was given.
    private static final Set<String> UNDONE_BY_RESET = Set.of("setAutoCommit", "setSavepoint");

    private Connection spare;
    private JsonNode spareTo;

    /** Closing what it gives makes that the spare. */
    Connection open(JsonNode to) throws SQLException {
        if (spare != null && !(to.equals(spareTo) && spare.isValid(1))) {
            close();
        }
        Connection connection = spare == null ? Connections.open(to) : spare;
        spare = null;
        boolean[] isAltered = {false};
        String catalog = connection.getCatalog();
        return Proxies.of(Connection.class, (self, method, args) -> {
            String name = method.getName();
            isAltered[0] |= name.startsWith("set") && !UNDONE_BY_RESET.contains(name);
            if (name.equals("close") && spare == null && !isAltered[0] && resets(connection, catalog)) {
                spare = connection;
                spareTo = to;
                return null;
            }
            return Proxies.forward(connection, method, args);
        });
    }

    private static boolean resets(Connection connection, String catalog) {
        try (Statement statement = connection.createStatement()) {
            if (connection instanceof JdbcConnection mysql) {
                mysql.resetServerState();
                statement.execute("USE `" + catalog.replace("`", "``") + "`");
            } else {
                statement.execute("DISCARD ALL");
            }
            return connection.getAutoCommit();
        } catch (SQLException | RuntimeException unfit) {
            return false;
        }
    }

    @Override
    public void close() {
        try (Connection closed = spare) {
            spare = null;
        } catch (SQLException lost) {
            // The server has ended it already.
        }
    }
}
