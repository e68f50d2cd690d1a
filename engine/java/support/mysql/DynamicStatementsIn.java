package procport.support;

import java.util.List;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/**
 * Runs dynamic SQL whose names belong to another database than the connection's. It switches the transaction's
 * connection for that one statement, so call it only inside a transaction.
 */
@Component
public class DynamicStatementsIn {

    private final JdbcTemplate jdbc;
    private final DynamicStatements statements;

    public DynamicStatementsIn(DataSource dataSource, DynamicStatements statements) {
        this.jdbc = new JdbcTemplate(dataSource);
        this.statements = statements;
    }

    /** Gives the number of rows that the statement changed or found. */
    public int execute(String database, DynamicSql sql, Object... using) {
        return in(database, () -> statements.execute(sql, using));
    }

    public List<DynamicRow> query(String database, DynamicSql sql, Object... using) {
        return in(database, () -> statements.query(sql, using));
    }

    private <T> T in(String database, Supplier<T> action) {
        String main = jdbc.queryForObject("SELECT DATABASE()", String.class);
        use(database);
        try {
            return action.get();
        } finally {
            use(main);
        }
    }

    private void use(String database) {
        jdbc.execute("USE `" + database.replace("`", "``") + "`");
    }
}
