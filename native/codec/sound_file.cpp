#include "codec/sound_file.h"

#include <cstring>
#include <string_view>

#include "audio/spectrum.h"
#include "core/error.h"

namespace pinna {
namespace {

MemoryFile& fileOf(void* self) { return *static_cast<MemoryFile*>(self); }
sf_count_t held(const MemoryFile& file) { return static_cast<sf_count_t>(file.bytes.size()); }
sf_count_t length(void* self) { return fileOf(self).endless ? sf_count_t{1} << 52 : held(fileOf(self)); }
sf_count_t tell(void* self) { return fileOf(self).at; }

sf_count_t seek(sf_count_t offset, int whence, void* self) {
  const sf_count_t origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? tell(self) : length(self);
  return fileOf(self).at = std::max<sf_count_t>(0, origin + offset);
}

sf_count_t read(void* to, sf_count_t count, void* self) {
  MemoryFile& file = fileOf(self);
  count = std::min(count, held(file) - file.at);
  if (count <= 0) return 0;
  std::memcpy(to, file.bytes.data() + file.at, count);
  file.at += count;
  return count;
}

sf_count_t write(const void* from, sf_count_t count, void* self) {
  MemoryFile& file = fileOf(self);
  file.bytes.resize(std::max(held(file), file.at + count));
  std::memcpy(file.bytes.data() + file.at, from, count);
  file.at += count;
  return count;
}

}  // namespace

SoundFile MemoryFile::open(int mode, SF_INFO& info) {
  static SF_VIRTUAL_IO io{length, seek, read, write, tell};
  at = 0;
  return {sf_open_virtual(&io, mode, &info, this), sf_close};
}

int64_t declaredBytes(SNDFILE* file) {
  for (const std::string_view id : {"data", "SSND"}) {
    SF_CHUNK_INFO chunk{};
    chunk.id_size = id.copy(chunk.id, id.size());
    const SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(file, &chunk);
    if (found != nullptr && sf_get_chunk_size(found, &chunk) == 0)
      return int64_t{chunk.datalen} - (id == "SSND" ? 8 : 0);
  }
  return -1;
}

std::vector<uint8_t> encodeWav(ConstFloats samples) {
  require(allFinite(samples), "the samples must be finite");
  float peak = 1e-20F;
  for (const float sample : samples) peak = std::max(peak, std::abs(sample));
  std::vector<int16_t> scaled(samples.size);
  for (size_t i = 0; i < samples.size; i++) scaled[i] = static_cast<int16_t>(std::lrint(samples[i] / peak * 30000));

  MemoryFile memory;
  memory.bytes.reserve(2 * samples.size + 64);
  SF_INFO info{0, kRate, 1, SF_FORMAT_WAV | SF_FORMAT_PCM_16, 0, 0};
  sf_write_short(memory.open(SFM_WRITE, info).get(), scaled.data(), static_cast<sf_count_t>(scaled.size()));
  return std::move(memory.bytes);
}

}  // namespace pinna
