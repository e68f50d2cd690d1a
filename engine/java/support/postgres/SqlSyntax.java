package procport.support;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.regex.Pattern;
import procport.support.DynamicSql.Piece;

/** What dynamic SQL needs to know of PostgreSQL. */
final class SqlSyntax {

    /** A string, a quoted name, a comment, a number, a word or any one character. */
    static final Pattern TOKEN = Pattern.compile(
            "(?sU)(\\$(?:[^\\W\\d]\\w*)?\\$).*?\\1|"
                    + "'(?:[^']++|'')*+'|\"(?:[^\"]++|\"\")*+\"|/\\*.*?\\*/|--[^\\n]*|\\d+\\.\\d+|[\\w$]+|.");

    private SqlSyntax() {}

    static String written(Piece piece) {
        return switch (piece.role()) {
            case IDENTIFIER -> Texts.quoteIdent(shown(piece.value()));
            case LITERAL -> quoted(shown(piece.value()));
            default -> shown(piece.value());
        };
    }

    static String shown(Object value) {
        return Texts.output(value);
    }

    static String quoted(String value) {
        return Texts.quoteLiteral(value);
    }

    static String content(String literal) {
        return literal.substring(1, literal.length() - 1).replace("''", "'");
    }

    /** Which USING value the token stands for, or -1. */
    static int placeholderPosition(String token, int used) {
        return token.matches("\\$\\d{1,4}") ? Integer.parseInt(token.substring(1)) - 1 : -1;
    }

    static void bind(PreparedStatement statement, int index, Object value) throws SQLException {
        if (value instanceof Typed typed) {
            statement.setObject(index, typed.forDriver());
        } else {
            ValueHandler.write(statement, index, value);
        }
    }

    static Object read(ResultSet result, int column) throws SQLException {
        return ValueHandler.read(result, column);
    }

    static RoutineException refused(String text) {
        return new RoutineException("42703", "\"" + text + "\" is not a name in the schema");
    }

    static RoutineException unknownName(String name, boolean isTable) {
        return new RoutineException(isTable ? "42P01" : "42703", refused(name).getMessage());
    }

    static RoutineException nullStatement() {
        return new RoutineException("22004", "query string argument of EXECUTE is null");
    }

    static RoutineException missingArgument(int position) {
        return new RoutineException("42P02", "there is no parameter $" + (position + 1));
    }
}
