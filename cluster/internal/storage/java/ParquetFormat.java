package wherefore.storage;

import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.DOUBLE;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FLOAT;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;

import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopStreams;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** Parquet with the types that DuckDB writes. Pieces join by their row groups, which are copied and not decoded. */
final class ParquetFormat extends WriteSupport<InternalRow> implements Draft.Format {
  private static final int LONG_DIGITS = 18, WIDE_BYTES = 16;
  private static final long ROW_GROUP_BYTES = 32 << 20;

  private final List<Shape> columns;
  private final Configuration settings;
  private final MessageType schema;
  private RecordConsumer out;

  ParquetFormat(Request request, Configuration settings) {
    this.settings = settings;
    columns = request.columns;
    schema = new MessageType("schema", types(columns));
  }

  private static Type[] types(List<Shape> fields) {
    return fields.stream().map(field -> type(field, field.name, Type.Repetition.OPTIONAL)).toArray(Type[]::new);
  }

  private static Type type(Shape shape, String name, Type.Repetition how) {
    var microseconds = LogicalTypeAnnotation.timestampType(shape.zoned, LogicalTypeAnnotation.TimeUnit.MICROS);
    return switch (shape.kind) {
      case NULL -> Types.primitive(INT32, how).named(name);
      case BOOLEAN -> Types.primitive(BOOLEAN, how).named(name);
      case INTEGER -> Types.primitive(INT64, how).named(name);
      case FLOAT -> Types.primitive(shape.single ? FLOAT : DOUBLE, how).named(name);
      case DECIMAL -> (shape.precision > LONG_DIGITS ? Types.primitive(FIXED_LEN_BYTE_ARRAY, how).length(WIDE_BYTES) : Types.primitive(INT64, how))
          .as(LogicalTypeAnnotation.decimalType(shape.scale, shape.precision)).named(name);
      case TEXT -> Types.primitive(BINARY, how).as(LogicalTypeAnnotation.stringType()).named(name);
      case BYTES -> Types.primitive(BINARY, how).named(name);
      case DATE -> Types.primitive(INT32, how).as(LogicalTypeAnnotation.dateType()).named(name);
      case TIMESTAMP -> Types.primitive(INT64, how).as(microseconds).named(name);
      case STRUCT -> Types.buildGroup(how).addFields(types(shape.members)).named(name);
      case LIST -> Types.list(how).element(type(shape.members.get(0), "element", Type.Repetition.OPTIONAL)).named(name);
      case MAP -> Types.map(how).key(type(shape.members.get(0), "key", Type.Repetition.REQUIRED))
          .value(type(shape.members.get(1), "value", Type.Repetition.OPTIONAL)).named(name);
    };
  }

  @Override
  public Draft.Piece start(OutputStream file) throws IOException {
    ParquetWriter<InternalRow> writer = new Builder(new Output(file)).withConf(settings)
        .withCompressionCodec(CompressionCodecName.SNAPPY).withRowGroupSize(ROW_GROUP_BYTES).build();
    return new Draft.Piece() {
      @Override
      public void write(InternalRow row) throws IOException {
        writer.write(row);
      }

      @Override
      public void close() throws IOException {
        writer.close();
      }
    };
  }

  @Override
  public void join(List<Place> pieces, OutputStream file) throws IOException {
    ParquetFileWriter writer = new ParquetFileWriter(new Output(file), schema, ParquetFileWriter.Mode.CREATE, ROW_GROUP_BYTES, 0);
    writer.start();
    for (Place piece : pieces) {
      Disk.checkInterrupt();
      writer.appendFile(new Input(piece));
    }
    writer.end(Map.of());
  }

  @Override
  public WriteContext init(Configuration unused) {
    return new WriteContext(schema, Map.of());
  }

  @Override
  public void prepareForWrite(RecordConsumer consumer) {
    out = consumer;
  }

  @Override
  public void write(InternalRow row) {
    out.startMessage();
    fields(columns, row);
    out.endMessage();
  }

  private void fields(List<Shape> fields, InternalRow row) {
    for (int i = 0; i < fields.size(); i++) {
      field(fields.get(i).name, i, fields.get(i), row, i);
    }
  }

  private void field(String name, int ordinal, Shape shape, SpecializedGetters from, int i) {
    if (from.isNullAt(i)) {
      return;
    }
    out.startField(name, ordinal);
    switch (shape.kind) {
      case BOOLEAN -> out.addBoolean(from.getBoolean(i));
      case NULL, DATE -> out.addInteger(from.getInt(i));
      case INTEGER, TIMESTAMP -> out.addLong(from.getLong(i));
      case FLOAT -> {
        if (shape.single) {
          out.addFloat((float) from.getDouble(i));
        } else {
          out.addDouble(from.getDouble(i));
        }
      }
      case DECIMAL -> decimal(shape, from, i);
      case TEXT -> out.addBinary(Binary.fromReusedByteArray(from.getUTF8String(i).getBytes()));
      case BYTES -> out.addBinary(Binary.fromReusedByteArray(from.getBinary(i)));
      case LIST, MAP -> collection(shape, from.getArray(i));
      case STRUCT -> {
        out.startGroup();
        fields(shape.members, from.getStruct(i, shape.members.size()));
        out.endGroup();
      }
    }
    out.endField(name, ordinal);
  }

  private void decimal(Shape shape, SpecializedGetters from, int i) {
    BigInteger unscaled = from.getDecimal(i, shape.precision, shape.scale).toJavaBigDecimal().setScale(shape.scale).unscaledValue();
    if (shape.precision <= LONG_DIGITS) {
      out.addLong(unscaled.longValueExact());
      return;
    }
    byte[] least = unscaled.toByteArray(), wide = new byte[WIDE_BYTES];
    Arrays.fill(wide, (byte) (unscaled.signum() < 0 ? -1 : 0));
    System.arraycopy(least, 0, wide, WIDE_BYTES - least.length, least.length);
    out.addBinary(Binary.fromConstantByteArray(wide));
  }

  private void collection(Shape shape, ArrayData members) {
    String repeated = shape.kind == Shape.Kind.LIST ? "list" : "key_value";
    out.startGroup();
    if (members.numElements() > 0) {
      out.startField(repeated, 0);
      for (int i = 0; i < members.numElements(); i++) {
        out.startGroup();
        if (shape.kind == Shape.Kind.LIST) {
          field("element", 0, shape.members.get(0), members, i);
        } else {
          InternalRow entry = members.getStruct(i, 2);
          field("key", 0, shape.members.get(0), entry, 0);
          field("value", 1, shape.members.get(1), entry, 1);
        }
        out.endGroup();
      }
      out.endField(repeated, 0);
    }
    out.endGroup();
  }

  private final class Builder extends ParquetWriter.Builder<InternalRow, Builder> {
    Builder(OutputFile file) {
      super(file);
    }

    @Override
    protected Builder self() {
      return this;
    }

    @Override
    protected WriteSupport<InternalRow> getWriteSupport(Configuration unused) {
      return ParquetFormat.this;
    }
  }

  private record Input(Place place) implements InputFile {
    @Override
    public long getLength() throws IOException {
      return place.size();
    }

    @Override
    public SeekableInputStream newStream() throws IOException {
      return HadoopStreams.wrap(place.open());
    }
  }

  private record Output(OutputStream stream) implements OutputFile {
    @Override
    public PositionOutputStream create(long blockSize) {
      CountingOutputStream counted = new CountingOutputStream(stream);
      return new DelegatingPositionOutputStream(counted) {
        @Override
        public long getPos() {
          return counted.getByteCount();
        }
      };
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSize) {
      return create(blockSize);
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }
}
