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

    /** As SELECT INTO reads it: null for no row, and an error for several. */
    public static <T> T atMostOne(List<T> rows) {
        refuseSeveral(rows);
        return rows.isEmpty() ? null : rows.get(0);
    }

    public static void refuseSeveral(List<?> rows) {
        if (rows.size() > 1) {
            throw new RoutineException("42000", 1172, "Result consisted of more than one row");
        }
    }

    public static <T> T subqueryValue(List<T> rows) {
        if (rows.size() > 1) {
            throw new RoutineException("21000", 1242, "Subquery returns more than 1 row");
        }
        return atMostOne(rows);
    }
}
