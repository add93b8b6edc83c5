// A pixel's maps in the G-buffer. The albedo and the occlusion have an image of their own, and the
// rest take 8 bits a channel. Colours are stored as square roots, to keep dark shades apart.

uvec2 pack_maps(Maps maps) {
    return uvec2(packUnorm4x8(vec4(sqrt(maps.specular), maps.roughness)),
                 packUnorm4x8(vec4(sqrt(maps.emission), maps.metalness)));
}

Maps unpack_maps(vec4 albedo_occlusion, uvec2 bits) {
    vec4 first = unpackUnorm4x8(bits.x);
    vec4 second = unpackUnorm4x8(bits.y);
    return Maps(albedo_occlusion.rgb, 1.0, first.rgb * first.rgb, first.a, second.rgb * second.rgb, second.a, albedo_occlusion.a);
}
