package procport.support;

import java.sql.SQLException;
import org.postgresql.util.PGobject;

/** A USING value with its SQL type, which the server cannot guess in a test such as {@code $1 IS NULL}. */
public record Typed(Object value, String type) {

    public static Typed typed(Object value, String type) {
        return new Typed(value, type);
    }

    PGobject forDriver() throws SQLException {
        PGobject object = new PGobject();
        object.setType(type);
        object.setValue(Texts.output(value));
        return object;
    }
}
