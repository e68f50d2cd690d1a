package procport.support;

/** The bit operators of integer and bigint. NULL in gives NULL out. */
public final class Bits {

    private Bits() {}

    public static Integer bitAnd(Integer a, Integer b) {
        return a == null || b == null ? null : a & b;
    }

    public static Long bitAnd(Long a, Long b) {
        return a == null || b == null ? null : a & b;
    }

    public static Integer bitOr(Integer a, Integer b) {
        return a == null || b == null ? null : a | b;
    }

    public static Long bitOr(Long a, Long b) {
        return a == null || b == null ? null : a | b;
    }

    public static Integer bitXor(Integer a, Integer b) {
        return a == null || b == null ? null : a ^ b;
    }

    public static Long bitXor(Long a, Long b) {
        return a == null || b == null ? null : a ^ b;
    }

    public static Integer shiftLeft(Integer a, Integer b) {
        return a == null || b == null ? null : a << b;
    }

    public static Long shiftLeft(Long a, Integer b) {
        return a == null || b == null ? null : a << b;
    }

    public static Integer shiftRight(Integer a, Integer b) {
        return a == null || b == null ? null : a >> b;
    }

    public static Long shiftRight(Long a, Integer b) {
        return a == null || b == null ? null : a >> b;
    }

    public static Integer bitNot(Integer value) {
        return value == null ? null : ~value;
    }

    public static Long bitNot(Long value) {
        return value == null ? null : ~value;
    }
}
