package procport.support;

import java.util.List;

/** Takes rows out of a mapper's list. MyBatis gives null for a row whose every column is NULL. */
public final class Rows {

    private Rows() {}

    public static <T> T orEmpty(T row, T empty) {
        return row == null ? empty : row;
    }

    public static <T> List<T> withEmptyRows(List<T> rows, T empty) {
        return rows.stream().map(row -> orEmpty(row, empty)).toList();
    }

    /** As SELECT INTO reads it: the first row, or null. */
    public static <T> T first(List<T> rows) {
        return rows.isEmpty() ? null : rows.get(0);
    }

    /** As RETURNING INTO reads it. */
    public static <T> T atMostOne(List<T> rows) {
        if (rows.size() > 1) {
            throw new RoutineException("P0003", "query returned more than one row");
        }
        return first(rows);
    }

    /** As INTO STRICT reads it. */
    public static <T> T exactlyOne(List<T> rows) {
        if (rows.isEmpty()) {
            throw new RoutineException("P0002", "query returned no rows");
        }
        return atMostOne(rows);
    }

    public static <T> T subqueryValue(List<T> rows) {
        if (rows.size() > 1) {
            throw new RoutineException("21000", "more than one row returned by a subquery used as an expression");
        }
        return first(rows);
    }
}
