package procport.support;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/**
 * What a routine had from its connection: transaction control, user variables and the database's clock. It acts on the
 * connection of the running Spring transaction, which the mappers share, and keeps no state of its own.
 */
@Component
public class RoutineSession {

    private interface Action {
        void run(Connection connection) throws SQLException;
    }

    private static final Set<Integer> STRICT_CODES = Set.of(1292, 1365, 1366, 1411, 1441, 3020, 3155, 3156);
    // SHOW WARNINGS gives no SQLSTATE.
    private static final Map<Integer, String> STATES = Map.of(
            1048, "23000", 1062, "23000", 1264, "22003", 1265, "01000", 1292, "22007", 1365, "22012", 1441, "22008",
            1451, "23000", 1452, "23000", 3020, "2201E");

    private final JdbcTemplate jdbc;

    public RoutineSession(DataSource dataSource) {
        this.jdbc = new JdbcTemplate(dataSource);
    }

    /** Like START TRANSACTION, it first commits what has been done so far. */
    public void startTransaction() {
        jdbc.execute("START TRANSACTION");
    }

    public void startReadOnlyTransaction() {
        jdbc.execute("START TRANSACTION READ ONLY");
    }

    public void commit() {
        onConnection(Connection::commit);
    }

    public void rollback() {
        onConnection(Connection::rollback);
    }

    public void savepoint(String name) {
        jdbc.execute("SAVEPOINT " + quoted(name));
    }

    public void rollbackTo(String savepoint) {
        jdbc.execute("ROLLBACK TO SAVEPOINT " + quoted(savepoint));
    }

    public void releaseSavepoint(String name) {
        jdbc.execute("RELEASE SAVEPOINT " + quoted(name));
    }

    /** For a stored function, whose failure undoes its writes and after which LAST_INSERT_ID() is what it was. */
    public Subtransaction beginSubtransaction() {
        Long lastId = lastInsertId();
        Savepoint savepoint = jdbc.execute((ConnectionCallback<Savepoint>) Connection::setSavepoint);
        return new Subtransaction(
                () -> onConnection(connection -> connection.rollback(savepoint)),
                () -> jdbc.update("DO LAST_INSERT_ID(?)", lastId));
    }

    public Object variable(String name) {
        return jdbc.queryForObject("SELECT @" + quoted(name), Object.class);
    }

    public void setVariable(String name, Object value) {
        if (value instanceof Double || value instanceof Float) {
            // The driver writes a double as a plain number, which the server would read as a decimal.
            jdbc.update("SET @" + quoted(name) + " = CAST(? AS DOUBLE)", value.toString());
        } else {
            jdbc.update("SET @" + quoted(name) + " = ?", new Object[] {value});
        }
    }

    public Long lastInsertId() {
        return value("LAST_INSERT_ID()", Long.class);
    }

    public Long foundRows() {
        return value("FOUND_ROWS()", Long.class);
    }

    /** Throws the last statement's last warning, if it had one. With codes, only one of those counts. */
    public void raiseWarning(int... codes) {
        SqlError.Warning last = null;
        for (SqlError.Warning warning : warnings()) {
            if (codes.length == 0 || IntStream.of(codes).anyMatch(code -> code == warning.getErrorCode())) {
                last = warning;
            }
        }
        if (last != null) {
            throw last;
        }
    }

    /** Passes on what a query has just given. For a routine's variable, a bad operand is an error and no warning. */
    public <T> T strictly(T value) {
        for (SqlError.Warning warning : warnings()) {
            if (STRICT_CODES.contains(warning.getErrorCode())) {
                throw new RoutineException(warning.getSqlState(), warning.getErrorCode(), warning.getMessage());
            }
        }
        return value;
    }

    /** A note counts only if it is about rounding, since the others lack the SQLSTATE of a warning. */
    private List<SqlError.Warning> warnings() {
        List<SqlError.Warning> found = new ArrayList<>();
        jdbc.query("SHOW WARNINGS", row -> {
            int code = row.getInt("Code");
            if (row.getString("Level").equals("Warning") || code == 1265) {
                found.add(new SqlError.Warning(STATES.getOrDefault(code, "HY000"), code, row.getString("Message")));
            }
        });
        return found;
    }

    public LocalDateTime now() {
        return now(0);
    }

    public LocalDateTime now(int digits) {
        return value("NOW(" + digits + ")", LocalDateTime.class);
    }

    public LocalDateTime utcNow() {
        return value("UTC_TIMESTAMP()", LocalDateTime.class);
    }

    public LocalDate currentDate() {
        return now().toLocalDate();
    }

    public LocalTime currentTime() {
        return now().toLocalTime();
    }

    public Long uuidShort() {
        return value("UUID_SHORT()", Long.class);
    }

    public String currentUser() {
        return value("CURRENT_USER()", String.class);
    }

    public String user() {
        return value("USER()", String.class);
    }

    public String database() {
        return value("DATABASE()", String.class);
    }

    private <T> T value(String expression, Class<T> type) {
        return jdbc.queryForObject("SELECT " + expression, (row, number) -> row.getObject(1, type));
    }

    private void onConnection(Action action) {
        jdbc.execute((ConnectionCallback<Void>) connection -> {
            action.run(connection);
            return null;
        });
    }

    private static String quoted(String name) {
        return "`" + name.replace("`", "``") + "`";
    }
}
