package procport;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParser;
import javax.xml.parsers.SAXParserFactory;
import org.apache.ibatis.builder.xml.XMLMapperEntityResolver;
import org.apache.ibatis.ognl.ASTConst;
import org.apache.ibatis.ognl.ASTMethod;
import org.apache.ibatis.ognl.ASTProperty;
import org.apache.ibatis.ognl.Node;
import org.apache.ibatis.ognl.Ognl;
import org.apache.ibatis.ognl.OgnlException;
import org.apache.ibatis.session.Configuration;
import org.xml.sax.Attributes;
import org.xml.sax.InputSource;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.ext.DefaultHandler2;

/** Finds what would make MyBatis read a file, evaluate code or load a class, before MyBatis sees the XML. */
final class MapperGate extends DefaultHandler2 {
    private static final Pattern BUNDLED_DTD = Pattern.compile("[\\w:/.-]*/mybatis-3-(mapper|config)\\.dtd");
    private static final Set<String> EXPRESSIONS = Set.of("if test", "when test", "foreach collection", "bind value");
    private static final Set<String> CLASS_ATTRIBUTES =
            Set.of("namespace", "type", "parameterType", "resultType", "javaType", "ofType", "typeHandler", "lang");
    private static final Pattern OPERATORS = Pattern.compile("AST(And|Or|Not|Eq|NotEq|Less|LessEq|Greater|GreaterEq"
            + "|In|NotIn|List|Test|Add|Subtract|Multiply|Divide|Remainder|Negate|Chain|Const)");
    private static final Set<String> CALLS = Set.of("isEmpty", "length", "size", "toString", "trim");
    private static final Pattern CLASS_PROPERTY = Pattern.compile("(?i)(get)?(declaring)?class");
    // Backslashes are dropped first: <foreach> strips one, so an escaped placeholder may still be read.
    private static final Pattern CLASS_OPTION =
            Pattern.compile("(?:javaType|typeHandler)[\\x00- ]*=[\\x00- ]*([^,}\\x00- ]*)");
    private static final Pattern OPEN_PLACEHOLDER = Pattern.compile("(?<!\\\\)#\\{[^}]*+\\z");
    private static final Map<String, Class<?>> ALIASES =
            new Configuration().getTypeAliasRegistry().getTypeAliases();

    private final String path;
    private final List<Problem> problems = new ArrayList<>();
    private final StringBuilder text = new StringBuilder();
    private Locator locator;
    private long textEnd;
    private String namespace;
    private String statement;
    private int depth;
    private boolean isMapper;

    private MapperGate(String path) {
        this.path = path;
    }

    static List<Problem> ofFile(String path, String xml) {
        MapperGate gate = new MapperGate(path);
        try {
            SAXParserFactory factory = SAXParserFactory.newInstance();
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            SAXParser parser = factory.newSAXParser();
            parser.setProperty("http://xml.org/sax/properties/declaration-handler", gate);
            parser.setProperty("http://xml.org/sax/properties/lexical-handler", gate);
            // From bytes, as MyBatis reads it, so that a declared encoding means the same to both.
            parser.parse(new ByteArrayInputStream(xml.getBytes(StandardCharsets.UTF_8)), gate);
        } catch (SAXException | IOException malformed) {
            // MyBatis gets no further either, and MapperFile reports it.
        } catch (ParserConfigurationException error) {
            throw new IllegalStateException(error);
        }
        return gate.problems;
    }

    /** For the text of an annotation such as {@code @Select}. */
    static List<String> ofAnnotation(String sql) {
        MapperGate gate = new MapperGate("");
        gate.checkSql(sql, 0);
        if (sql.trim().startsWith("<script>")) {
            gate.problems.addAll(ofFile("", sql.trim()));
        }
        return gate.problems.stream().map(Problem::message).distinct().toList();
    }

    @Override
    public void setDocumentLocator(Locator locator) {
        this.locator = locator;
    }

    @Override
    public InputSource resolveEntity(String name, String publicId, String base, String systemId) throws SAXException {
        if (!BUNDLED_DTD.matcher(systemId).matches()) {
            refuse(locator.getLineNumber(), "loads " + systemId);
            throw new SAXException();
        }
        return new XMLMapperEntityResolver().resolveEntity(publicId, systemId);
    }

    @Override
    public void externalEntityDecl(String name, String publicId, String systemId) throws SAXException {
        internalEntityDecl(name, systemId);
    }

    @Override
    public void internalEntityDecl(String name, String value) throws SAXException {
        refuse(locator.getLineNumber(), "declares the entity " + name);
        throw new SAXException();
    }

    @Override
    public void startElement(String uri, String localName, String tag, Attributes attributes) {
        endText();
        if (depth == 0) {
            isMapper = tag.equals("mapper") || tag.equals("script");
            namespace = attributes.getValue("namespace");
        } else if (depth == 1) {
            statement = attributes.getValue("id");
        }
        depth++;
        int line = locator.getLineNumber();
        if (isMapper && tag.equals("cache")) {
            refuse(line, "uses <cache>, which deserialises its rows");
        }
        for (int index = 0; isMapper && index < attributes.getLength(); index++) {
            String name = attributes.getQName(index);
            String value = attributes.getValue(index);
            checkSql(value, line);
            if (EXPRESSIONS.contains(tag + " " + name)) {
                checkExpression(value, line);
            } else if (CLASS_ATTRIBUTES.contains(name)) {
                checkClass(value, line);
            }
        }
    }

    @Override
    public void endElement(String uri, String localName, String tag) {
        endText();
        depth--;
    }

    @Override
    public void characters(char[] characters, int start, int length) {
        text.append(characters, start, length);
        textEnd = locator.getLineNumber();
    }

    @Override
    public void comment(char[] characters, int start, int length) {
        endText();
    }

    @Override
    public void startCDATA() {
        endText();
    }

    @Override
    public void endCDATA() {
        endText();
    }

    private void endText() {
        if (isMapper) {
            checkSql(text.toString(), textEnd - breaksIn(text));
        }
        text.setLength(0);
    }

    private void checkSql(String written, long firstLine) {
        int pasted = written.indexOf("${");
        if (pasted >= 0) {
            refuse(firstLine + breaksIn(written.substring(0, pasted)), "uses ${}, which evaluates an expression");
        }
        Matcher open = OPEN_PLACEHOLDER.matcher(written);
        if (open.find()) {
            refuse(firstLine + breaksIn(written.substring(0, open.start())), "leaves a #{ open");
        }
        String sql = written.replace("\\", "");
        CLASS_OPTION
                .matcher(sql)
                .results()
                .forEach(option -> checkClass(option.group(1), firstLine + breaksIn(sql.substring(0, option.start()))));
    }

    /** A class that does not exist is left for MyBatis to report. */
    private void checkClass(String name, long line) {
        Class<?> type = ALIASES.get(name.toLowerCase(Locale.ENGLISH));
        type = type == null ? Allowed.libraryClass(name) : type;
        while (type != null && type.isArray()) {
            type = type.getComponentType();
        }
        if (type != null && !type.isPrimitive() && !Allowed.isValue(type.getName())) {
            refuse(line, "names the class " + name);
        }
    }

    private void checkExpression(String expression, int line) {
        try {
            if (!isPlain((Node) Ognl.parseExpression(expression))) {
                refuse(line, "uses more than properties and operators in the expression " + expression);
            }
        } catch (OgnlException unreadable) {
            refuse(line, "has the unreadable expression " + expression);
        }
    }

    private static boolean isPlain(Node node) {
        if (node instanceof ASTMethod call) {
            return CALLS.contains(call.getMethodName()) && call.jjtGetNumChildren() == 0;
        }
        if (node instanceof ASTProperty) {
            return node.jjtGetChild(0) instanceof ASTConst name
                    && !CLASS_PROPERTY.matcher(String.valueOf(name.getValue())).matches();
        }
        boolean plain = OPERATORS.matcher(node.getClass().getSimpleName()).matches();
        for (int index = 0; index < node.jjtGetNumChildren(); index++) {
            plain &= isPlain(node.jjtGetChild(index));
        }
        return plain;
    }

    private void refuse(long line, String what) {
        problems.add(new Problem(path, line, what, namespace, statement));
    }

    private static long breaksIn(CharSequence text) {
        return text.chars().filter(character -> character == '\n').count();
    }
}
