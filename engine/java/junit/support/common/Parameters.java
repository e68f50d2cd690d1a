package procport.testing;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Turns a case's arguments into Java values. Nothing is rounded or cut: that is the method's job. */
final class Parameters {

    private Parameters() {}

    /** Arguments are taken in their order; their names are for the reader. */
    static List<Object> convert(Section arguments, List<Type> types) {
        return convertAll(new ArrayList<>(arguments.entries().values()), types);
    }

    private static List<Object> convertAll(List<?> values, List<Type> types) {
        if (values.size() != types.size()) {
            throw new IllegalArgumentException(
                    "%s has %d values, for %d parameters".formatted(values, values.size(), types.size()));
        }
        List<Object> converted = new ArrayList<>();
        for (int at = 0; at < types.size(); at++) {
            converted.add(convert(values.get(at), types.get(at)));
        }
        return converted;
    }

    private static Object convert(Object value, Type declared) {
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(
                ResolvableType.forType(declared).toClass());
        try {
            if (value == null) {
                return null;
            }
            if (value instanceof String text) {
                return TextValues.parse(text, type);
            }
            if (type.isRecord()) {
                return record(value, type);
            }
            Type element = ((ParameterizedType) declared).getActualTypeArguments()[0];
            List<Object> elements = new ArrayList<>();
            ((List<?>) value).forEach(each -> elements.add(convert(each, element)));
            return elements;
        } catch (ReflectiveOperationException | RuntimeException unreadable) {
            throw new IllegalArgumentException(type.getSimpleName() + " cannot hold " + value, unreadable);
        }
    }

    /** From a list in the components' order, or a mapping by their names. */
    private static Object record(Object value, Class<?> type) throws ReflectiveOperationException {
        List<RecordComponent> components = Arrays.asList(type.getRecordComponents());
        List<?> values = value instanceof Map<?, ?> named
                ? components.stream().map(each -> named.get(each.getName())).toList()
                : (List<?>) value;
        List<Type> types =
                components.stream().map(RecordComponent::getGenericType).toList();
        Class<?>[] classes = components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new);
        return type.getDeclaredConstructor(classes)
                .newInstance(convertAll(values, types).toArray());
    }
}
