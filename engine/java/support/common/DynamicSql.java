package procport.support;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The text of a dynamic statement, which keeps the code's own words apart from what came from outside. When it runs,
 * outside values are bound and outside names are checked, so neither can change what the statement does.
 */
public final class DynamicSql {

    enum Role {
        WORDS,
        INPUT,
        IDENTIFIER,
        LITERAL
    }

    record Piece(Role role, Object value) {}

    private final List<Piece> pieces;

    private DynamicSql(List<Piece> pieces) {
        this.pieces = pieces;
    }

    /**
     * Joins the parts, or gives NULL if one is NULL. A String part must be a constant in the code: wrap any other in
     * {@link #input}, {@link #identifier} or {@link #literal}.
     */
    public static DynamicSql sql(Object... parts) {
        List<Piece> pieces = new ArrayList<>();
        for (Object part : parts) {
            if (part == null) {
                return null;
            }
            pieces.addAll(part instanceof DynamicSql inner ? inner.pieces : List.of(new Piece(Role.WORDS, part)));
        }
        return new DynamicSql(pieces);
    }

    /** Joins the parts that are not NULL. */
    public static DynamicSql joined(String separator, DynamicSql... parts) {
        DynamicSql joined = null;
        for (DynamicSql part : parts) {
            if (part != null) {
                joined = joined == null ? part : sql(joined, separator, part);
            }
        }
        return optional(joined);
    }

    /** Puts a part in place of each mark in the code's own words. */
    public static DynamicSql replaced(DynamicSql template, String mark, DynamicSql part) {
        if (template == null || part == null) {
            return null;
        }
        List<Piece> pieces = new ArrayList<>();
        for (Piece piece : template.pieces) {
            if (piece.role() != Role.WORDS) {
                pieces.add(piece);
                continue;
            }
            String[] around = piece.value().toString().split(Pattern.quote(mark), -1);
            for (int index = 0; index < around.length; index++) {
                pieces.addAll(index == 0 ? List.of() : part.pieces);
                pieces.add(new Piece(Role.WORDS, around[index]));
            }
        }
        return new DynamicSql(pieces);
    }

    /** Nothing in place of NULL. */
    public static DynamicSql optional(DynamicSql part) {
        return Objects.requireNonNullElse(part, sql(""));
    }

    /** A value where it stands between quotes or is a number, and otherwise one or more names. */
    public static DynamicSql input(Object value) {
        return piece(Role.INPUT, value);
    }

    public static DynamicSql identifier(String name) {
        return piece(Role.IDENTIFIER, name);
    }

    public static DynamicSql requiredIdentifier(String name) {
        if (name == null) {
            throw new RoutineException("22004", "null values cannot be formatted as an SQL identifier");
        }
        return identifier(name);
    }

    public static DynamicSql literal(Object value) {
        return piece(Role.LITERAL, value);
    }

    public static DynamicSql literalOrNull(Object value) {
        return value == null ? sql("NULL") : literal(value);
    }

    /** The text as the original routine would have built it, for messages. It is never run. */
    public static String textOf(DynamicSql sql) {
        return sql == null ? null : sql.pieces.stream().map(SqlSyntax::written).collect(Collectors.joining());
    }

    private static DynamicSql piece(Role role, Object value) {
        return value == null ? null : new DynamicSql(List.of(new Piece(role, value)));
    }

    List<Piece> pieces() {
        return pieces;
    }
}
