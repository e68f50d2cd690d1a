package procport.testing;

import java.io.IOException;
import java.io.Reader;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.ArgumentsProvider;
import org.springframework.core.io.ClassPathResource;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads the file that {@link Cases} names. */
final class CaseFile implements ArgumentsProvider {

    @Override
    public Stream<Arguments> provideArguments(ExtensionContext context) throws IOException {
        Method test = context.getRequiredTestMethod();
        String path = "cases/" + test.getAnnotation(Cases.class).value();
        Section file = read(path);
        return file.sections("cases").stream().map(entry -> argumentsOf(new RecordedCase(path, file, entry), test));
    }

    private static Arguments argumentsOf(RecordedCase recorded, Method test) {
        List<Type> types = List.of(test.getGenericParameterTypes());
        List<Object> arguments = new ArrayList<>(List.of(recorded));
        try {
            arguments.addAll(Parameters.convert(recorded.arguments(), types.subList(1, types.size())));
        } catch (IllegalArgumentException unfit) {
            throw new IllegalArgumentException(recorded.place() + ": " + unfit.getMessage(), unfit);
        }
        return Arguments.of(arguments.toArray());
    }

    private static Section read(String path) throws IOException {
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(Integer.MAX_VALUE);
        try (Reader text = new UnicodeReader(new ClassPathResource(path).getInputStream())) {
            return Section.of(plain(new Yaml(options).compose(text)));
        }
    }

    /** Scalars stay text, because YAML would turn 0.10 into a double and 09:30:00 into a number. */
    private static Object plain(Node node) {
        if (node instanceof ScalarNode scalar) {
            if (scalar.isPlain() && scalar.getValue().equals(Differences.VARIES.toString())) {
                return Differences.VARIES;
            }
            return scalar.getTag().equals(Tag.NULL) ? null : scalar.getValue();
        }
        if (node instanceof SequenceNode sequence) {
            return sequence.getValue().stream().map(CaseFile::plain).toList();
        }
        Map<String, Object> entries = new LinkedHashMap<>();
        ((MappingNode) node)
                .getValue()
                .forEach(entry -> entries.put((String) plain(entry.getKeyNode()), plain(entry.getValueNode())));
        return entries;
    }
}
