package procport;

import com.fasterxml.jackson.databind.JsonNode;
import com.mysql.cj.jdbc.JdbcConnection;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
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
        return Proxies.of(Connection.class, new Loan(connection, to));
    }

    private final class Loan implements InvocationHandler {
        private final Connection connection;
        private final JsonNode to;
        private final String catalog;
        private boolean isAltered;
        private boolean isOver;

        Loan(Connection connection, JsonNode to) throws SQLException {
            this.connection = connection;
            this.to = to;
            catalog = connection.getCatalog();
        }

        @Override
        public Object invoke(Object proxy, Method method, Object[] args) throws Throwable {
            String name = method.getName();
            if (isOver && method.getDeclaringClass() != Object.class) {
                // Such as through a transaction that the project left bound to the thread.
                throw new SQLException("The connection of an earlier call is closed.", "08003");
            }
            isAltered |= name.startsWith("set") && !UNDONE_BY_RESET.contains(name);
            isOver |= name.equals("close");
            if (name.equals("close") && !isAltered && resets(connection, catalog)) {
                spare = connection;
                spareTo = to;
                return null;
            }
            return Proxies.forward(connection, method, args);
        }
    }

    private static boolean resets(Connection connection, String catalog) {
        try (Statement statement = connection.createStatement()) {
            if (connection instanceof JdbcConnection mysql) {
                mysql.resetServerState();
                // The reset spares FOUND_ROWS(), which the driver's own first query leaves at 1.
                statement.execute("SELECT 1");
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
