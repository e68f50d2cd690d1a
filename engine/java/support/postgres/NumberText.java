package procport.support;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes numbers as the server's input and output functions do. */
final class NumberText {

    private static final String DIGITS = "\\d+(?:_\\d+)*";
    private static final Pattern WHOLE = Pattern.compile(
            "(?i)\\s*([-+]?)(?:0x((?:_?[\\da-f])+)|0o((?:_?[0-7])+)|0b((?:_?[01])+)|(" + DIGITS + "))\\s*");
    private static final int[] RADIXES = {16, 8, 2, 10};
    private static final Pattern DECIMAL =
            Pattern.compile("(?i)\\s*[-+]?(D(\\.(D)?)?|\\.D)(e[-+]?D)?\\s*".replace("D", DIGITS));
    private static final Pattern NOT_FINITE = Pattern.compile("(?i)\\s*([-+]?inf(inity)?|nan)\\s*");
    private static final BigDecimal HALF = new BigDecimal("0.5");

    private NumberText() {}

    static long parseWhole(String text, int bits, String type) {
        Matcher parts = WHOLE.matcher(text);
        BigInteger value = parts.lookingAt() ? whole(parts) : null;
        if (value != null && value.bitLength() >= bits) {
            throw new RoutineException("22003", "value \"" + text + "\" is out of range for type " + type);
        }
        if (value == null || parts.end() < text.length()) {
            throw Errors.invalidInput(type, text);
        }
        return value.longValue();
    }

    static BigDecimal parseDecimal(String text) {
        Matcher parts = WHOLE.matcher(text);
        if (parts.matches()) {
            return new BigDecimal(whole(parts));
        }
        if (NOT_FINITE.matcher(text).matches()) {
            throw Errors.unsupported("The numeric " + text);
        }
        if (!DECIMAL.matcher(text).matches()) {
            throw Errors.invalidInput("numeric", text);
        }
        try {
            BigDecimal value = new BigDecimal(text.strip().replace("_", ""));
            if (value.scale() <= 16383 && (long) value.precision() - value.scale() <= 131072) {
                return Numbers.decimal(value);
            }
        } catch (NumberFormatException hugeExponent) {
            throw tooLarge();
        }
        throw tooLarge();
    }

    static double parseFloat(String text, boolean isReal) {
        String type = isReal ? "real" : "double precision";
        String number = text.strip().toLowerCase(Locale.ROOT);
        if (NOT_FINITE.matcher(text).matches()) {
            return number.equals("nan") ? Double.NaN : Double.parseDouble(number.replaceAll("inf.*", "Infinity"));
        }
        if (number.matches("[-+]?0x\\p{XDigit}+")) {
            number += "p0";
        } else if (text.contains("_") || !DECIMAL.matcher(text).matches()) {
            throw Errors.invalidInput(type, text);
        }
        double value = isReal ? Float.parseFloat(number) : Double.parseDouble(number);
        if (Double.isInfinite(value) || (value == 0 && number.matches("[^e]*[1-9].*"))) {
            throw new RoutineException("22003", "\"" + text.strip() + "\" is out of range for type " + type);
        }
        return value;
    }

    /** The fewest digits that read back as the same Double or Float. */
    static String printFloat(Number number) {
        double value = number.doubleValue();
        if (!Double.isFinite(value) || value == 0) {
            return Double.toString(value).replace(".0", "");
        }
        boolean isReal = number instanceof Float;
        double size = Math.abs(value);
        BigDecimal digits = isReal
                ? shortest(size, size - Math.nextDown((float) size), Math.ulp((float) size))
                : shortest(size, size - Math.nextDown(size), Math.ulp(size));
        int exponent = digits.precision() - digits.scale() - 1;
        String sign = value < 0 ? "-" : "";
        if (exponent >= -4 && exponent < (isReal ? 6 : 15)) {
            return sign + digits.toPlainString();
        }
        String mantissa = digits.scaleByPowerOfTen(-exponent).toPlainString();
        return sign + mantissa + String.format(Locale.ROOT, "e%+03d", exponent);
    }

    private static BigDecimal shortest(double value, double stepDown, double stepUp) {
        BigDecimal exact = new BigDecimal(value);
        BigDecimal low = exact.subtract(new BigDecimal(stepDown).multiply(HALF));
        BigDecimal high = exact.add(new BigDecimal(stepUp).multiply(HALF));
        for (int digits = 1; ; digits++) {
            for (RoundingMode mode : new RoundingMode[] {RoundingMode.HALF_EVEN, RoundingMode.UP}) {
                BigDecimal rounded = exact.round(new MathContext(digits, mode));
                if (rounded.compareTo(low) > 0 && rounded.compareTo(high) < 0) {
                    return rounded.stripTrailingZeros();
                }
            }
        }
    }

    private static BigInteger whole(Matcher parts) {
        int form = 0;
        while (parts.group(form + 2) == null) {
            form++;
        }
        return new BigInteger(parts.group(1) + parts.group(form + 2).replace("_", ""), RADIXES[form]);
    }

    private static RoutineException tooLarge() {
        return new RoutineException("22003", "value overflows numeric format");
    }
}
