package procport;

import com.fasterxml.jackson.databind.JsonNode;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;

/**
 * Runs a case on the probed project and rolls it back. The project is lent a connection on which a commit is only a
 * savepoint, so the tables never have to be restored.
 */
final class Exploration implements AutoCloseable {
    private static final String START = "procport_start";
    private static final String COMMITTED = "procport_committed";

    private Connection connection;
    private String url;

    Map<String, Object> run(Application application, JsonNode request) throws Exception {
        connect(request.get("connection"));
        Map<String, Object> reply = new HashMap<>();
        try {
            execute("SAVEPOINT " + START);
            if (setUp(request.get("setup"), reply)) {
                call(application, request, reply);
            }
        } finally {
            // MySQL's DDL commits, and takes the savepoint with it.
            reply.put("committed", !succeeds("ROLLBACK TO SAVEPOINT " + START));
            succeeds("ROLLBACK");
            if (request.get("reconnect").asBoolean() && url.startsWith("jdbc:mysql")) {
                close();
            }
        }
        return reply;
    }

    private boolean setUp(JsonNode statements, Map<String, Object> reply) throws SQLException {
        for (int index = 0; index < statements.size(); index++) {
            try {
                execute(statements.get(index).asText());
            } catch (SQLException refusal) {
                reply.put("refused", index);
                reply.put("unfit", refusal.getMessage());
                return false;
            }
        }
        execute("SAVEPOINT " + COMMITTED);
        return true;
    }

    private void call(Application application, JsonNode request, Map<String, Object> reply) throws Exception {
        Class<?> trace = application.find(request.get("trace").asText());
        Connection lent = (Connection)
                Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Connection.class}, this::on);
        Map<String, Object> outcome = Map.of();
        for (JsonNode call : request.get("calls")) {
            trace.getMethod("start").invoke(null);
            outcome = application.callOn(lent, call);
        }
        reply.putAll(outcome);
        reply.remove("value");
        if (String.valueOf(reply.get("exception")).contains("$TooLong")) {
            reply.remove("exception");
            reply.put("unfit", "It runs for too long.");
        }
        reply.put("reached", trace.getMethod("reached").invoke(null));
        reply.put("events", Values.describe(trace.getMethod("events").invoke(null)));
    }

    private Object on(Object proxy, Method method, Object[] args) throws Throwable {
        switch (args == null ? method.getName() : method.getName() + "(...)") {
            case "commit" -> execute("SAVEPOINT " + COMMITTED);
            case "rollback" -> {
                if (!succeeds("ROLLBACK TO SAVEPOINT " + COMMITTED)) {
                    connection.rollback();
                }
            }
            case "close", "setAutoCommit(...)" -> {}
            case "equals(...)" -> {
                return proxy == args[0];
            }
            default -> {
                try {
                    return method.invoke(connection, args);
                } catch (InvocationTargetException thrown) {
                    throw thrown.getCause();
                }
            }
        }
        return null;
    }

    private void connect(JsonNode to) throws SQLException {
        if (connection == null || connection.isClosed() || !to.get("url").asText().equals(url)) {
            close();
            url = to.get("url").asText();
            connection = DriverManager.getConnection(url, to.get("user").asText(), to.get("password").asText());
            connection.setAutoCommit(false);
        }
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    private boolean succeeds(String sql) {
        try {
            execute(sql);
            return true;
        } catch (SQLException failure) {
            return false;
        }
    }

    @Override
    public void close() throws SQLException {
        if (connection != null) {
            connection.close();
            connection = null;
        }
    }
}
