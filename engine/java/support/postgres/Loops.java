package procport.support;

import java.util.List;

/** What PL/pgSQL checks before a FOR or FOREACH starts. */
public final class Loops {

    private Loops() {}

    public static Integer lowerBound(Integer bound) {
        return required(bound, "lower bound of FOR loop cannot be null");
    }

    public static Integer upperBound(Integer bound) {
        return required(bound, "upper bound of FOR loop cannot be null");
    }

    public static Integer step(Integer step) {
        if (required(step, "BY value of FOR loop cannot be null") <= 0) {
            throw new RoutineException("22023", "BY value of FOR loop must be greater than zero");
        }
        return step;
    }

    public static <T> List<T> elementsOf(List<T> array) {
        return required(array, "FOREACH expression must not be null");
    }

    private static <T> T required(T value, String message) {
        if (value == null) {
            throw new RoutineException("22004", message);
        }
        return value;
    }
}
