package procport;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.UnsupportedEncodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import javax.xml.transform.OutputKeys;
import javax.xml.transform.Transformer;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import org.apache.ibatis.builder.xml.XMLMapperEntityResolver;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;
import org.xml.sax.Attributes;
import org.xml.sax.InputSource;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/** A mapper's XML with the line of each statement, which MyBatis does not keep. */
final class MapperFile extends DefaultHandler {
    private static final Set<String> STATEMENTS = Set.of("select", "insert", "update", "delete");
    private static final Map<String, String> REFERENCES =
            Map.of("resultMap", "resultMap", "extends", "resultMap", "refid", "sql", "select", "select");

    final String path;
    final List<Problem> syntaxErrors = new ArrayList<>();
    /** Null for XML that is no mapper. */
    String namespace;

    private final String text;
    private final Map<String, Long> lines = new HashMap<>();
    private final List<Element> children = new ArrayList<>();
    private Document document;
    private Locator locator;
    private Node current;
    private int depth;
    private String currentId;

    MapperFile(String path, String text) throws IOException {
        this.path = path;
        this.text = text;
        try {
            document = DocumentBuilderFactory.newInstance().newDocumentBuilder().newDocument();
            current = document;
            SAXParserFactory factory = SAXParserFactory.newInstance();
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            factory.newSAXParser().parse(whole(), this);
        } catch (SAXParseException error) {
            syntaxErrors.add(new Problem(path, (long) error.getLineNumber(), error.getMessage(), namespace, currentId));
        } catch (UnsupportedEncodingException error) {
            syntaxErrors.add(new Problem(path, 1L, "there is no encoding " + error.getMessage(), null, null));
        } catch (SAXException | ParserConfigurationException error) {
            throw new IOException(error);
        }
    }

    InputStream whole() {
        return new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
    }

    List<Element> statements() {
        return children.stream()
                .filter(child -> STATEMENTS.contains(child.getTagName()))
                .toList();
    }

    Problem problem(String statement, String message) {
        return new Problem(path, lines.get(statement), message, namespace, statement);
    }

    /** The statement with the result maps and fragments that it refers to. */
    Set<Element> partsOf(Element statement) {
        Set<Element> parts = new LinkedHashSet<>();
        collect(statement, parts);
        return parts;
    }

    /** A mapper that holds one statement, to tell whether the fault is that statement's. */
    InputStream only(Element statement) throws TransformerException {
        Node mapper = document.getDocumentElement().cloneNode(false);
        partsOf(statement).forEach(part -> mapper.appendChild(part.cloneNode(true)));
        Transformer writer = TransformerFactory.newInstance().newTransformer();
        writer.setOutputProperty(OutputKeys.DOCTYPE_PUBLIC, "-//mybatis.org//DTD Mapper 3.0//EN");
        writer.setOutputProperty(OutputKeys.DOCTYPE_SYSTEM, "https://mybatis.org/dtd/mybatis-3-mapper.dtd");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        writer.transform(new DOMSource(mapper), new StreamResult(bytes));
        return new ByteArrayInputStream(bytes.toByteArray());
    }

    static List<Element> selfAndDescendants(Element element) {
        NodeList descendants = element.getElementsByTagName("*");
        return IntStream.range(-1, descendants.getLength())
                .mapToObj(index -> index < 0 ? element : (Element) descendants.item(index))
                .toList();
    }

    private void collect(Element part, Set<Element> parts) {
        if (!parts.add(part)) {
            return;
        }
        for (Element element : selfAndDescendants(part)) {
            REFERENCES.forEach((attribute, tag) -> {
                for (String id : element.getAttribute(attribute).split("\\s*,\\s*")) {
                    children.stream()
                            .filter(child -> child.getTagName().equals(tag) && child.getAttribute("id").equals(id))
                            .forEach(child -> collect(child, parts));
                }
            });
        }
    }

    @Override
    public InputSource resolveEntity(String publicId, String systemId) throws SAXException {
        InputSource known = new XMLMapperEntityResolver().resolveEntity(publicId, systemId);
        return known == null ? new InputSource(new StringReader("")) : known;
    }

    @Override
    public void setDocumentLocator(Locator locator) {
        this.locator = locator;
    }

    @Override
    public void startElement(String uri, String localName, String tag, Attributes attributes) {
        Element element = document.createElement(tag);
        for (int index = 0; index < attributes.getLength(); index++) {
            element.setAttribute(attributes.getQName(index), attributes.getValue(index));
        }
        if (depth == 0 && tag.equals("mapper")) {
            namespace = element.getAttribute("namespace");
        } else if (depth == 1) {
            children.add(element);
            currentId = attributes.getValue("id");
            if (STATEMENTS.contains(tag)) {
                lines.put(element.getAttribute("id"), (long) locator.getLineNumber());
            }
        }
        current = current.appendChild(element);
        depth++;
    }

    @Override
    public void endElement(String uri, String localName, String tag) {
        current = current.getParentNode();
        if (--depth == 1) {
            currentId = null;
        }
    }

    @Override
    public void characters(char[] characters, int start, int length) {
        current.appendChild(document.createTextNode(new String(characters, start, length)));
    }
}
