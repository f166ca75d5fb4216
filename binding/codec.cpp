#include "addon.h"
#include "codec/file_decoder.h"
#include "codec/stream_decoder.h"
#include "handle.h"

namespace pinna::binding {
namespace {

std::shared_ptr<MicrophoneArray> arrayIn(const Call& call, size_t index) {
  const Value array = call(index, "the array");
  return array.given() ? share<MicrophoneArray>(array) : nullptr;
}

Napi::Value newFileDecoder(const Call& call) {
  return newHandle<FileDecoder>(call.env, call(0, "the descriptor").integer(0, INT32_MAX), arrayIn(call, 1));
}

Napi::Value fileRead(const Call& call) { return toJs(call.env, lease<FileDecoder>(call(0, "the decoder"))->read()); }

Napi::Value fileSummary(const Call& call) {
  const auto decoder = lease<FileDecoder>(call(0, "the decoder"));
  const auto frames = static_cast<double>(decoder->frames());
  return object(call.env, {{"rate", toJs(call.env, decoder->info().samplerate)},
                           {"channels", toJs(call.env, decoder->info().channels)},
                           {"frames", toJs(call.env, frames)},
                           {"rms", toJs(call.env, std::sqrt(decoder->firstChannelSquares() / std::max(1.0, frames)))},
                           {"cutShort", Napi::Boolean::New(call.env, decoder->cutShort())}});
}

Napi::Value newStreamDecoder(const Call& call) { return newHandle<StreamDecoder>(call.env, arrayIn(call, 0)); }

Napi::Value streamPush(const Call& call) {
  const auto decoder = lease<StreamDecoder>(call(0, "the decoder"));
  const auto bytes = call(1, "the bytes").bytes();
  require(bytes.size <= 1 << 20, "push at most 1 MB at a time");
  return toJs(call.env, decoder->push(bytes));
}

Napi::Value streamFlush(const Call& call) {
  return toJs(call.env, lease<StreamDecoder>(call(0, "the decoder"))->flush());
}

Napi::Value streamState(const Call& call) {
  const auto decoder = lease<StreamDecoder>(call(0, "the decoder"));
  const bool header = decoder->state() == StreamDecoder::State::kHeader;
  const bool samples = decoder->state() == StreamDecoder::State::kSamples;
  return Napi::String::New(call.env, header                ? "header"
                                     : !samples            ? "unsuitable"
                                     : decoder->cutShort() ? "partway"
                                                           : "samples");
}

Napi::Value streamClipped(const Call& call) {
  return Napi::Boolean::New(call.env, lease<StreamDecoder>(call(0, "the decoder"))->clipped());
}

Napi::Value newConverter(const Call& call) {
  return newHandle<Converter>(call.env, call(0, "the rate").integer(Converter::kLowestRate, Converter::kHighestRate),
                              call(1, "the channels").integer(1, Converter::kMostChannels), arrayIn(call, 2));
}

Napi::Value convert(const Call& call) {
  const auto converter = lease<Converter>(call(0, "the converter"));
  std::vector<float> samples;
  if (call(1, "the samples").given()) {
    const ConstFloats frames = call(1, "the samples").floats(converter->channels());
    require(frames.size <= 1 << 20, "convert at most 2^20 samples at a time");
    converter->process(frames, samples);
  } else {
    converter->flush(samples);
  }
  return toJs(call.env, samples);
}

template <class Decoder>
Napi::Value keptShare(const Call& call) {
  return toJs(call.env, lease<Decoder>(call(0, "the decoder"))->keptShare());
}

Napi::Value wavBytes(const Call& call) {
  const std::vector<uint8_t> bytes = encodeWav(call(0, "the samples").floats());
  return Napi::Buffer<uint8_t>::Copy(call.env, bytes.data(), bytes.size());
}

}  // namespace

void exportCodec(Napi::Object exports) {
  define(exports, "newFileDecoder", newFileDecoder);
  define(exports, "fileRead", fileRead);
  define(exports, "fileSummary", fileSummary);
  define(exports, "newStreamDecoder", newStreamDecoder);
  define(exports, "streamPush", streamPush);
  define(exports, "streamFlush", streamFlush);
  define(exports, "streamState", streamState);
  define(exports, "streamClipped", streamClipped);
  define(exports, "newConverter", newConverter);
  define(exports, "convert", convert);
  define(exports, "fileKeptShare", keptShare<FileDecoder>);
  define(exports, "streamKeptShare", keptShare<StreamDecoder>);
  define(exports, "converterKeptShare", keptShare<Converter>);
  define(exports, "encodeWav", wavBytes);
}

}  // namespace pinna::binding
