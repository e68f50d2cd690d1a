package procport.support;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import javax.sql.DataSource;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/**
 * What a routine had from its connection: transaction control, sequences, settings and the database's clock. It acts on
 * the connection of the running Spring transaction, which the mappers share.
 */
@Component
public class RoutineSession {

    private interface Action {
        void run(Connection connection) throws SQLException;
    }

    // Spring binds a transaction to its thread, too.
    private static final ThreadLocal<Integer> OPEN_SUBTRANSACTIONS = ThreadLocal.withInitial(() -> 0);

    private final JdbcTemplate jdbc;

    public RoutineSession(DataSource dataSource) {
        this.jdbc = new JdbcTemplate(dataSource);
    }

    public void commit() {
        refuseInSubtransaction("commit");
        onConnection(Connection::commit);
    }

    public void rollback() {
        refuseInSubtransaction("roll back");
        onConnection(Connection::rollback);
    }

    /** For a block with an EXCEPTION clause, whose writes are undone before its handler runs. */
    public Subtransaction beginSubtransaction() {
        Savepoint savepoint = jdbc.execute((ConnectionCallback<Savepoint>) Connection::setSavepoint);
        int outer = OPEN_SUBTRANSACTIONS.get();
        OPEN_SUBTRANSACTIONS.set(outer + 1);
        return new Subtransaction(() -> onConnection(connection -> connection.rollback(savepoint)), () -> {
            OPEN_SUBTRANSACTIONS.set(outer);
            onConnection(connection -> connection.releaseSavepoint(savepoint));
        });
    }

    /** When the transaction began. */
    public OffsetDateTime now() {
        return value("now()", OffsetDateTime.class);
    }

    public OffsetDateTime clockTimestamp() {
        return value("clock_timestamp()", OffsetDateTime.class);
    }

    /** The original was one statement, which began with its transaction. */
    public OffsetDateTime statementTimestamp() {
        return now();
    }

    public LocalDateTime localTimestamp() {
        return value("localtimestamp", LocalDateTime.class);
    }

    public LocalTime localTime() {
        return value("localtime", LocalTime.class);
    }

    public LocalDate currentDate() {
        return value("current_date", LocalDate.class);
    }

    public Long nextval(String sequence) {
        return value("nextval(CAST(? AS regclass))", Long.class, sequence);
    }

    public Long currval(String sequence) {
        return value("currval(CAST(? AS regclass))", Long.class, sequence);
    }

    public Long lastval() {
        return value("lastval()", Long.class);
    }

    public String currentUser() {
        return value("CAST(current_user AS text)", String.class);
    }

    public String sessionUser() {
        return value("CAST(session_user AS text)", String.class);
    }

    public String currentSetting(String name) {
        return currentSetting(name, false);
    }

    public String currentSetting(String name, Boolean mayBeMissing) {
        return value("current_setting(?, ?)", String.class, name, mayBeMissing);
    }

    public String setConfig(String name, String setting, Boolean isLocal) {
        return value("set_config(?, ?, ?)", String.class, name, setting, isLocal);
    }

    private static void refuseInSubtransaction(String action) {
        if (OPEN_SUBTRANSACTIONS.get() > 0) {
            throw new RoutineException("2D000", "cannot " + action + " while a subtransaction is active");
        }
    }

    private <T> T value(String expression, Class<T> type, Object... args) {
        return jdbc.queryForObject("SELECT " + expression, (row, number) -> row.getObject(1, type), args);
    }

    private void onConnection(Action action) {
        jdbc.execute((ConnectionCallback<Void>) connection -> {
            action.run(connection);
            return null;
        });
    }
}
