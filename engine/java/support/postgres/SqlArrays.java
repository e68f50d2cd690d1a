package procport.support;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Arrays of one dimension. Subscripts start at 1, elements may be null, and no method changes a list it is given. */
public final class SqlArrays {

    private SqlArrays() {}

    /** NULL outside the array. */
    public static <T> T element(List<T> array, Integer index) {
        return array == null || index == null || index < 1 || index > array.size() ? null : array.get(index - 1);
    }

    public static <T> List<T> slice(List<T> array, Integer first, Integer last) {
        if (array == null || first == null || last == null) {
            return null;
        }
        int start = Math.max(first, 1) - 1;
        int end = Math.min(last, array.size());
        return start < end ? array.subList(start, end) : List.of();
    }

    /** The array after {@code array[index] := value}. A gap is filled with NULLs. */
    public static <T> List<T> withElement(List<T> array, Integer index, T value) {
        if (index == null) {
            throw new RoutineException("22004", "array subscript in assignment must not be null");
        }
        List<T> changed = copy(array);
        if (index < 1 || (changed.isEmpty() && index > 1)) {
            throw Errors.unsupported("An array that starts at " + index);
        }
        changed.addAll(Collections.nCopies(Math.max(0, index - changed.size()), null));
        changed.set(index - 1, value);
        return changed;
    }

    /** NULL, not 0, for an empty array. */
    public static Integer arrayLength(List<?> array) {
        return array == null || array.isEmpty() ? null : array.size();
    }

    public static Integer arrayLower(List<?> array) {
        return array == null || array.isEmpty() ? null : 1;
    }

    public static Integer cardinality(List<?> array) {
        return array == null ? null : array.size();
    }

    /** A NULL array counts as empty. */
    public static <T> List<T> append(List<T> array, T value) {
        return appendAll(array, Collections.singletonList(value));
    }

    public static <T> List<T> prepend(T value, List<T> array) {
        return appendAll(Collections.singletonList(value), array);
    }

    public static <T> List<T> appendAll(List<T> array, List<T> more) {
        if (more == null) {
            return array;
        }
        List<T> joined = copy(array);
        joined.addAll(more);
        return joined;
    }

    public static <T> List<T> without(List<T> array, T value) {
        return array == null
                ? null
                : array.stream()
                        .filter(element -> !Compare.same(element, value))
                        .toList();
    }

    public static <T> List<T> replacing(List<T> array, T from, T to) {
        return array == null
                ? null
                : array.stream()
                        .map(element -> Compare.same(element, from) ? to : element)
                        .toList();
    }

    /** NULL where the value is not found. */
    public static Integer arrayPosition(List<?> array, Object value) {
        for (int index = 0; array != null && index < array.size(); index++) {
            if (Compare.same(array.get(index), value)) {
                return index + 1;
            }
        }
        return null;
    }

    /** {@code value = ANY (array)}: NULL where only a NULL could have matched. */
    public static Boolean equalsAny(Object value, List<?> array) {
        if (array == null) {
            return null;
        }
        if (Compare.isAnyOf(value, array.toArray())) {
            return true;
        }
        return Compare.isNoneOf(value, array.toArray()) ? Boolean.FALSE : null;
    }

    /** {@code value <> ALL (array)}. */
    public static Boolean differsFromAll(Object value, List<?> array) {
        Boolean found = equalsAny(value, array);
        return found == null ? null : !found;
    }

    public static Boolean containsAll(List<?> array, List<?> wanted) {
        return array == null || wanted == null
                ? null
                : wanted.stream().allMatch(value -> Compare.isAnyOf(value, array.toArray()));
    }

    public static Boolean isContainedBy(List<?> wanted, List<?> array) {
        return containsAll(array, wanted);
    }

    public static Boolean overlaps(List<?> a, List<?> b) {
        return a == null || b == null ? null : a.stream().anyMatch(value -> Compare.isAnyOf(value, b.toArray()));
    }

    /** Leaves out NULL elements. */
    public static String arrayToString(List<?> array, String separator) {
        return arrayToString(array, separator, null);
    }

    public static String arrayToString(List<?> array, String separator, String nullText) {
        if (array == null || separator == null) {
            return null;
        }
        return array.stream()
                .map(element -> element == null ? nullText : Texts.output(element))
                .filter(Objects::nonNull)
                .collect(Collectors.joining(separator));
    }

    /** A NULL delimiter splits the text into characters. */
    public static List<String> stringToArray(String text, String delimiter) {
        return stringToArray(text, delimiter, null);
    }

    public static List<String> stringToArray(String text, String delimiter, String nullText) {
        if (text == null) {
            return null;
        }
        List<String> parts = delimiter == null || text.isEmpty()
                ? text.codePoints().mapToObj(Character::toString).toList()
                : Strings.split(text, delimiter);
        return replacing(parts, nullText, null);
    }

    /** Like the other casts here, it takes another array or an array's text. */
    public static List<Integer> toIntegerArray(Object value) {
        return cast(value, Casts::toInteger);
    }

    public static List<Long> toBigintArray(Object value) {
        return cast(value, Casts::toBigint);
    }

    public static List<BigDecimal> toNumericArray(Object value) {
        return cast(value, Casts::toNumeric);
    }

    public static List<String> toTextArray(Object value) {
        return cast(value, Casts::toText);
    }

    public static List<LocalDate> toDateArray(Object value) {
        return cast(value, Casts::toDate);
    }

    public static List<UUID> toUuidArray(Object value) {
        return cast(value, Casts::toUuid);
    }

    private static <T> List<T> cast(Object value, Function<Object, T> cast) {
        List<?> elements = value instanceof List<?> list ? list : Literals.splitArray(Texts.output(value));
        return elements == null ? null : elements.stream().map(cast).toList();
    }

    private static <T> List<T> copy(List<T> array) {
        return array == null ? new ArrayList<>() : new ArrayList<>(array);
    }
}
