package procport;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.springframework.asm.ClassReader;

/** The gate that a compiled project passes before any of its classes or mappers is loaded. */
final class Containment {
    private final Map<String, String> files;
    private final Outline outline;

    Containment(Map<String, String> files, Outline outline) {
        this.files = new TreeMap<>(files);
        this.outline = outline;
    }

    /** `trusted` are the paths of procport's own sources, which are not judged. */
    List<Problem> check(Path classes, Set<String> trusted) throws IOException {
        List<Problem> found = new ArrayList<>();
        Map<String, ClassReader> project = read(classes);
        project.forEach((name, reader) -> {
            ClassGate gate = new ClassGate(project.keySet());
            reader.accept(gate, ClassReader.SKIP_FRAMES);
            gate.refusals.forEach(refusal -> found.add(locate(name, gate.sourceName, refusal)));
        });
        files.forEach((path, text) -> {
            if (path.startsWith(ProjectCompiler.RESOURCES) && path.endsWith(".xml")) {
                found.addAll(MapperGate.ofFile(path, text));
            } else if (path.startsWith(ProjectCompiler.SOURCES) && path.endsWith(".java") && isAmongLibraries(path)) {
                found.add(
                        outline.problemAt(path, 1, "lies in a package that holds libraries, which Spring would scan"));
            }
        });
        return found.stream()
                .filter(each -> !trusted.contains(each.file()))
                .map(each -> new Problem(
                        each.file(), each.line(), "refused: " + each.message(), each.javaClass(), each.member()))
                .distinct()
                .toList();
    }

    private static Map<String, ClassReader> read(Path classes) throws IOException {
        Map<String, ClassReader> readers = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(classes)) {
            for (Path path : paths.filter(each -> each.toString().endsWith(".class") && Files.isRegularFile(each))
                    .toList()) {
                ClassReader reader = new ClassReader(Files.readAllBytes(path));
                readers.put(reader.getClassName().replace('/', '.'), reader);
            }
        }
        return readers;
    }

    private static boolean isAmongLibraries(String path) {
        String folder = path.substring(ProjectCompiler.SOURCES.length(), path.lastIndexOf('/') + 1);
        return Containment.class.getClassLoader().getResource(folder) != null;
    }

    private Problem locate(String className, String sourceName, ClassGate.Refusal refusal) {
        Outline.Lines type = outline.classes().stream()
                .filter(each -> (className + "$").startsWith(each.javaClass() + "$"))
                .filter(each -> each.file().endsWith("/" + sourceName))
                .findFirst()
                .orElse(null);
        if (type == null) {
            String file = ProjectCompiler.SOURCES + className.replace('.', '/') + ".java";
            return new Problem(file, null, refusal.what(), null, null);
        }
        long line = refusal.line();
        if (line == 0) {
            String[] nested = className.substring(type.javaClass().length()).split("\\$");
            line = lineOf(
                    refusal.word(),
                    type.file(),
                    outline.lineOf(type, nested.length > 1 ? nested[1] : refusal.member()));
        }
        return outline.problemAt(type.file(), line, refusal.what());
    }

    private long lineOf(String word, String file, long from) {
        List<String> lines = files.get(file).lines().toList();
        for (int index = (int) from - 1; index < lines.size(); index++) {
            if (lines.get(index).contains(word) && !lines.get(index).strip().matches("(/?\\*|//).*")) {
                return index + 1;
            }
        }
        return from;
    }
}
