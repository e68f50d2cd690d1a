package procport.support;

import java.util.function.BiPredicate;

/** SQL's logic, in which a truth value can be NULL. */
public final class Logic {

    private Logic() {}

    public static boolean isTrue(Boolean value) {
        return Boolean.TRUE.equals(value);
    }

    public static boolean isFalse(Boolean value) {
        return Boolean.FALSE.equals(value);
    }

    public static Boolean not(Boolean value) {
        return value == null ? null : !value;
    }

    public static Boolean and(Boolean left, Boolean right) {
        if (isFalse(left) || isFalse(right)) {
            return false;
        }
        return left == null || right == null ? null : true;
    }

    public static Boolean or(Boolean left, Boolean right) {
        return not(and(not(left), not(right)));
    }

    /** The outcome of a comparison, which is NULL if either side is. */
    public static Boolean test(Object left, Object right, BiPredicate<Object, Object> comparison) {
        return left == null || right == null ? null : comparison.test(left, right);
    }

    /** The outcome of IN, which is NULL unless a match is certain or impossible. */
    public static Boolean in(Object value, Object... options) {
        if (Compare.isAnyOf(value, options)) {
            return true;
        }
        return Compare.isNoneOf(value, options) ? false : null;
    }

    /** The first value that is not NULL. */
    @SafeVarargs
    public static <T> T coalesce(T... values) {
        for (T value : values) {
            if (value != null) {
                return value;
            }
        }
        return null;
    }
}
