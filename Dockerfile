FROM python:3.11-slim-bookworm

COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src && rm -rf /src

RUN useradd --create-home procport
USER procport
WORKDIR /home/procport
# The sandboxes' servers, the JDK and the jars go into the image, so that a worker needs no network.
RUN procport setup && rm -rf .local/share/procport/platform

EXPOSE 8000
ENTRYPOINT ["procport"]
CMD ["serve", "--host", "0.0.0.0"]
